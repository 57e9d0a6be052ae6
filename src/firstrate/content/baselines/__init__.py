"""The standard learners and plain averages that a content method has to beat."""
