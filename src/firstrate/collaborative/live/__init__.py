"""Methods that keep learning after their fit, and the counts that they are made of."""
