"""`sweep`: every combination of some parameters, on any number of workers."""
