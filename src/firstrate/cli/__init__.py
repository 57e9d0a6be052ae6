"""The `firstrate` command."""
