"""The experts that `newcomer` consults, and the ranker that weighs their advice."""
