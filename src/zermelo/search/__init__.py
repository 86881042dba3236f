"""Proves the value of one position, by alpha-beta."""
