"""Model files, catalogue files, and the cache that holds them."""
