"""From what an items file says to binary attributes."""
