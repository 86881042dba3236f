"""Estimates, for games that are past the limits."""
