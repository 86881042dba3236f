"""Writes LLVM, and turns it into machine code by way of a cache."""
