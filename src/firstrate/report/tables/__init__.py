"""The tables of a study: their contents, and their CSV and LaTeX files."""
