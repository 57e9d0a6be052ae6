"""What the commands that serve lists read, ask and print."""
