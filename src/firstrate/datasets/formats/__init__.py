"""A reader for each value of `format`."""
