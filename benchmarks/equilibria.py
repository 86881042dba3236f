"""Every equilibrium beside lrsnash (Debian's `lrslib`), and `balance` beside one solve."""

import re
import shutil
import tempfile

import numpy as np

import zermelo
from benchmarks.racing import fact, process, report, timed
from benchmarks.tables import table


def main():
    for size in (12, 14, 16) if shutil.which("lrsnash") else ():
        grids = np.random.default_rng(size).integers(0, 100, (2, size, size))
        ours, solution = timed(lambda grids=grids: zermelo.solve(zermelo.Table(*grids), all=True), 2)
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(
                f"{size} {size}\n\n" + "\n".join(" ".join(map(str, row)) for grid in grids for row in grid) + "\n"
            )
            file.flush()
            theirs, _, output = process("lrsnash", file.name, repeats=2)
        assert int(re.search(r"equilibria found: (\d+)", output)[1]) == len(solution.equilibria)
        report(
            f"all {len(solution.equilibria)} equilibria, {size}x{size}", ours, "lrsnash", theirs, 1 if size >= 14 else 0
        )
    if not shutil.which("lrsnash"):
        fact("all equilibria", "not raced, since lrsnash is not installed")
    for kind in ("random", "symmetric", "degenerate"):
        game = zermelo.Table(table(kind, 100))
        one = timed(lambda game=game: zermelo.solve(game), 3)[0]
        report(
            f"`balance`, {kind}, 100 options",
            timed(lambda game=game: zermelo.balance(game), 3)[0],
            "one `solve`",
            one,
            1 / 300,
        )
