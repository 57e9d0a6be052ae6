"""From rows as they come to one checked value for each user and item."""
