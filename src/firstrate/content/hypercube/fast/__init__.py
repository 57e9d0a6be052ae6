"""The default solver. `search.py` drives the rest."""
