"""The plan: which method meets which game, in which order. `plan.py` is the only place that says."""
