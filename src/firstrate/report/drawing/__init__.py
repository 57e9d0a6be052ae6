"""The figures of a study: their contents, and the kinds of chart."""
