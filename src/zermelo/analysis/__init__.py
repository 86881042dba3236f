"""What a solution costs: search budget, variety, levers and sweeps."""
