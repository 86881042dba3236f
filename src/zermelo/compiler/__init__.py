"""Compiles Python source to machine code. It knows no game."""
