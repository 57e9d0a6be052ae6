"""Methods that see everyone's ratings."""
