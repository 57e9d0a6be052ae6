"""Algo1 and Algo2: a user as a vertex of the attribute hypercube."""
