"""Which items to ask a newcomer about."""
