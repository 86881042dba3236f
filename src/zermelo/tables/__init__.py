"""Payoff tables: zero-sum values, every equilibrium, dominance, and their exact proofs."""
