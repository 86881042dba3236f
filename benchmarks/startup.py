"""Whole commands, beside a bare `import numpy`."""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.racing import ZERMELO, process, report


def main():
    def seconds(*arguments):
        return process(ZERMELO, *arguments, repeats=7)[0]

    numpy = process(sys.executable, "-c", "import numpy", repeats=7)[0]
    with tempfile.TemporaryDirectory() as folder:
        table, chooser, stones = Path(folder, "t.csv"), random.Random(0), {}
        table.write_text("0,-1,2\n1,0,-1\n-2,1,0\n")
        for count in (10**5, 10**6):
            path = Path(folder, f"{count}.txt")
            path.write_text(
                f"{count} 0\n{' '.join(str(chooser.randint(1, 10_000)) for _ in range(count))}\n"
            )  # the slower case
            stones[count] = seconds("stones", path)
        report("`--help`", seconds("--help"), "`import numpy`", numpy, 1 / 3)
        report("a 3x3 table", seconds("solve", table), "`import numpy`", numpy, 1 / 5)
    report("tic-tac-toe, warm cache", seconds("solve", "tic-tac-toe"), "`import numpy`", numpy, 1 / 10)
    report("stones, 10^5 piles", stones[10**5], "`import numpy`", numpy, 1 / 3)
    report("stones, 10^6 piles", stones[10**6], "10^5 piles", stones[10**5], 1 / 12)
    few = seconds("pirates", 5, 100)
    for coins in (10**7, 100):
        report(f"10,000 pirates, {coins:,} coins", seconds("pirates", 10_000, coins), "5 pirates", few, 1 / 10)
