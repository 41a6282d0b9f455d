"""Text to word counts."""
