"""Lists every position once, then solves the list."""
