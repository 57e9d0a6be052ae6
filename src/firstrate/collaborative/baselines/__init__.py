"""The lists and models that a new method has to beat."""
