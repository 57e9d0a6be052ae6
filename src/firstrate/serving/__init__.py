"""Recommending to one person, on their own machine."""
