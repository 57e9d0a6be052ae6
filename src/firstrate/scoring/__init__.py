"""The steps that tune, fit and score methods."""
