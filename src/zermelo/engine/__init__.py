"""Runs a kernel over a game's rules, compiled or interpreted."""
