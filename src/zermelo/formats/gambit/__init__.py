"""Gambit's files of tables and trees."""
