"""The protocols: how a study splits its data, what methods may learn from, and how it scores."""
