"""For each protocol: who is evaluated, what they show, and what methods may learn from."""
