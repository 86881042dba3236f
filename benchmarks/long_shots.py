"""Games with no hints that may be out of reach, each tried for ten minutes."""

from benchmarks.unhinted import LONG_SHOTS, attempt


def main():
    print("| rules | value | seconds | million nodes | million plays |\n|---|---|---|---|---|")
    for name in LONG_SHOTS:
        print(f"| {name} | {attempt(name, 600)} |", flush=True)
