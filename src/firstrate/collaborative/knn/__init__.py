"""The user-kNN, and the steps that expand a profile for it."""
