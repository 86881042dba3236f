"""Python's built-in types and functions, and the few operations that only kernels have."""
