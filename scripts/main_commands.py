"""Runs each main command with this Python, beside the examples, and checks its answer. See `other_machines.sh`."""

import platform
import subprocess
import sys
import time

# A command's arguments, its exit status, and words that it must print.
CASES = [
    ("solve heroes.csv", 0, "5 out of 10 each (exact)"),
    ("solve duel.csv", 0, "重击"),
    ("solve book.xlsx", 0, "wins 1.5 a round"),
    ("solve kalah", 0, "wins 6"),
    ("solve connect-four --set width=5 --set height=4", 0, "compiled"),
    ("solve pig --set goal=20 --save pig.solved", 0, "All "),
    ("solve pig --set goal=20 --saved pig.solved", 0, "roll"),
    ("solve kuhn-poker", 0, "1/18"),
    ("solve leduc-poker --concept nash --seconds 600", 0, "(exact)"),
    ("solve chicken --all", 0, "3 extreme equilibria"),
    ("balance league.csv --out balance", 0, "Which options matter"),
    ("balance dice-duel", 0, "(exact)"),
    ("cost --branching 6 --depth 20 --matrix duel.csv --out cost", 0, "Verdict: sample"),
    ("sweep nim --vary heaps=1,2;2,2;3,4 --threads 2 --out sweep", 0, "of 3 settings"),
    ("playtest tic-tac-toe --player random --games 200", 0, "200"),
    ("new heap", 0, "Wrote"),
    ("check heap.py", 0, "fault"),
    ("convert kuhn-poker kuhn.efg", 0, "Wrote"),
    ("solve kuhn.efg", 0, "1/18"),
    ("play tic-tac-toe", 0, "Moves:"),
    ("pirates 5 100", 0, "98"),
    ("stones stones.txt", 0, ""),
    ("solve spins.py --seconds 3", 2, "line 20"),
    ("solve spins_compiled.py --seconds 10", 2, "line 22"),
    ("solve missing.csv", 2, "cannot be read"),
]


def write_workbook():
    import openpyxl

    book = openpyxl.Workbook()
    for row in [[3, 1], [0, 2]]:
        book.active.append(row)
    book.save("book.xlsx")


def passes(arguments, status, words):
    began, command = time.monotonic(), [sys.executable, "-m", "zermelo", *arguments.split()]
    done = subprocess.run(command, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = done.stdout.decode(errors="replace")
    is_right = done.returncode == status and words in output and "Traceback" not in output
    print(f"{'ok ' if is_right else 'BAD'} {time.monotonic() - began:5.1f} s  {arguments}", flush=True)
    if not is_right:
        print(f"exit status {done.returncode}\n{output}".encode("ascii", "replace").decode())
    return is_right


def survives_a_closed_pipe():
    command = [sys.executable, "-m", "zermelo", "games"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        is_right = not child.stderr.read() and child.wait() == 0
    print("ok " if is_right else "BAD", "a closed pipe")
    return is_right


if __name__ == "__main__":
    print(sys.platform, platform.machine(), platform.python_version(), flush=True)
    write_workbook()
    results = [*(passes(*case) for case in CASES), survives_a_closed_pipe()]
    sys.exit(not all(results))
