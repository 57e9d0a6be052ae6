"""From a fitted method to lists for people."""
