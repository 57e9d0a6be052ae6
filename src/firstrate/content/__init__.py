"""Methods that see one user's ratings and the items' attributes."""
