"""A person's way through a game, beside its solution. It knows nothing of terminals or pages."""
