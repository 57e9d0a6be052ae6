"""Scores to summaries, tests and verdicts."""
