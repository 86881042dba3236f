"""`cost`: the price of best play, in computation and in variety."""
