"""The steps that fit and score methods. Planning names them, and imports none."""
