"""Which files firstrate wrote, so that it replaces and removes no others."""
