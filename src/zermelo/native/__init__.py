"""Compiles rules, and the kernels that call them, from Python source to machine code."""
