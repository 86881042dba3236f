"""`balance`: which options matter, and what to change."""
