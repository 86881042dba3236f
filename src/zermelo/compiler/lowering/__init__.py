"""Typed values as IR: how each shape is read and written, and the state of one translation."""
