"""The default solver. `solver.py` drives the rest."""
