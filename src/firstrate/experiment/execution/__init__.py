"""What a job does once it runs."""
