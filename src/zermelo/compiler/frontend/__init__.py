"""Reads Python's syntax: names, expressions, statements and calls."""
