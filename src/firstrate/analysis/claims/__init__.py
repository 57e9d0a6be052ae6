"""The papers' claims, and the verdicts on them."""
