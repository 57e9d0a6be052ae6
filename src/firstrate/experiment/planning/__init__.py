"""From a config to its jobs, without running a method."""
