import importlib
import sys

from threadpoolctl import threadpool_limits

USUAL = ("startup", "tables", "equilibria", "search", "everyday", "sampling", "graphs", "sweeps", "logs", "readers")
ON_REQUEST = (
    "real",
    "compiling",
    "growth",
    "records",
    "programs",
    "whole",
    "yahtzee",
    "learning",
    "bluffing",
    "course",
    "explorer",
    "limits",
    "unhinted",
    "long_shots",
    "routes",
)

names = sys.argv[1:] or USUAL
if unknown := set(names) - {*USUAL, *ON_REQUEST}:
    sys.exit(f"There is no benchmark named {min(unknown)}. The names are: {', '.join(USUAL + ON_REQUEST)}.")
if set(names) & set(USUAL):
    print("| work | ours | peer | theirs | theirs / ours | target | |")
for name in names:
    module = importlib.import_module(f"benchmarks.{name}")
    print(f"\n## {name}", flush=True)
    with threadpool_limits(1):
        module.main()
