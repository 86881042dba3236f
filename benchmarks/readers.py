"""Each reader on a large file and on one ten times that size; and how soon a file past a limit is refused."""

import json
import random
import sys
import tempfile
from pathlib import Path

import openpyxl
import pandas

import zermelo
from benchmarks.racing import ZERMELO, fact, finished, process, timed

SIDES, DEPTHS = (95, 300), (14, 17)
IN_STEP = 1.5  # the most that the time for a cell or a node may grow


def chart(side):
    chooser, names = random.Random(side), [f"Deck {number}" for number in range(side)]
    cells = [[50.0] * side for _ in names]
    for i in range(side):
        for j in range(i):
            cells[i][j] = chooser.randint(300, 700) / 10
            cells[j][i] = round(100 - cells[i][j], 1)
    return pandas.DataFrame(cells, names, names)


def pairs(side):
    chooser = random.Random(side)
    return chart(side).map(lambda _: f"({chooser.randint(-999, 999)}, {chooser.randint(-999, 999)})")


def markdown(frame):
    rows = [["", *frame.columns], ["---"] * (len(frame) + 1), *frame.itertuples()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def nfg(frame):
    payoffs = " ".join(f"{cell} {-cell}" for cell in frame.to_numpy().ravel().tolist())
    return f'NFG 1 R "" {{ "a" "b" }} {{ {len(frame)} {len(frame)} }} {payoffs}'


WRITERS = {
    "chart.csv": lambda path, side: chart(side).to_csv(path),
    "pairs.csv": lambda path, side: pairs(side).to_csv(path),
    "chart.md": lambda path, side: path.write_text(markdown(chart(side))),
    "chart.json": lambda path, side: path.write_text(json.dumps(chart(side).to_dict("index"))),
    "chart.xlsx": lambda path, side: chart(side).to_excel(path),
    "chart.ods": lambda path, side: chart(side).to_excel(path),
    "table.nfg": lambda path, side: path.write_text(nfg(chart(side))),
}


def write_tree(path, depth):
    """Two moves at every node. It has one node fewer than 2 ** (depth + 1)."""
    chooser, left = random.Random(depth), [depth]
    with open(path, "w") as file:
        print('EFG 2 R "" { "a" "b" }', file=file)
        for number in range(1, 2 ** (depth + 1)):
            if below := left.pop():
                print(f'p "" {below % 2 + 1} {number} "" {{ "left" "right" }} 0', file=file)
                left += [below - 1] * 2
            else:
                print(f't "" {number} "" {{ {(won := chooser.randint(-99, 99))}, {-won} }}', file=file)


def growth(work, path, write, sizes, ratio):
    times = []
    for size in sizes:
        write(path, size)
        times.append(timed(lambda: zermelo.load(path), 2)[0])
    memory = process(sys.executable, "-c", f"import zermelo; zermelo.load({str(path)!r})")[1]
    factor = times[1] / times[0]
    figures = f"{times[1]:.2f} s, {memory} MiB, {factor:.1f} times the time of 1/{ratio} of it"
    fact(work, figures, factor <= IN_STEP * ratio)
    return times[1]


def command(work, path, status, seconds, memory):
    run = finished(ZERMELO, "solve", path)
    is_met = run.status == status and run.seconds <= seconds and run.memory <= memory
    fact(work, f"{run.seconds:.1f} s, {run.memory} MiB", is_met)


def far_cells(folder):
    book = openpyxl.Workbook()
    for row in [[3, 1], [0, 2]]:
        book.active.append(row)
    book.active["Z900000"] = "a note"
    book.create_sheet("notes")["XFD1048576"] = "another"
    book.save(folder / "far.xlsx")
    command("a workbook with notes at Z900000 and XFD1048576", folder / "far.xlsx", 0, 3, 200)


def refusals(folder):
    write_tree(folder / "tree.efg", 20)
    command("refusing an .efg of 2,097,151 nodes", folder / "tree.efg", 2, 5, 500)
    (folder / "wide.csv").write_text((",".join(str(cell % 97) for cell in range(5001)) + "\n") * 5001)
    command("refusing a 5001x5001 CSV", folder / "wide.csv", 2, 5, 500)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        times = {file: growth(f"`{file}`, 300x300", folder / file, write, SIDES, 10) for file, write in WRITERS.items()}
        ratio = times["pairs.csv"] / times["chart.csv"]
        fact("pairs beside a chart", f"{ratio:.1f} times as long", ratio <= 3)
        growth("an .efg of 262,143 nodes", folder / "tree.efg", write_tree, DEPTHS, 8)
        far_cells(folder)
        refusals(folder)
