"""`playtest`: many games between named players, and what they show."""
