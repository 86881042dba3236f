"""Players and estimates, for games that are past the limits."""
