"""From a config file to the jobs that carry it out."""
