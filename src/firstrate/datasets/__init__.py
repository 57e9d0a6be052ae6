"""Readers: a file format to ratings, items and binary attributes."""
