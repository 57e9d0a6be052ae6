"""From a config to its jobs, without running or importing a method."""
