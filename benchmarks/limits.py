"""Whether whole commands keep to `--memory` and `--seconds`, and how soon they heed Ctrl-C."""

import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.racing import ROOT, ZERMELO, fact, finished

FAULTS = ROOT / "tests" / "cases" / "faults"
LIBRARIES, LIMIT = 200, 50  # MiB
SECONDS = 4
PRESSES = (0.7, 2.5)  # seconds after the start


def commands(folder):
    chooser = random.Random(0)
    table = folder / "table.csv"
    table.write_text("".join(",".join(str(chooser.randint(-99, 99)) for _ in range(400)) + "\n" for _ in range(400)))
    for game in (FAULTS / "endless.py", FAULTS / "growing.py", "connect-four"):
        for verb in ("solve", "cost", "balance", "check"):
            yield [verb, game]
        yield ["convert", game, folder / "tree.efg"]
    yield ["convert", FAULTS / "growing.py", folder / "table.nfg"]
    yield ["solve", "pig", "--set", "goal=300"]
    yield ["solve", "kalah", "--set", "pits=6", "--set", "seeds=4", "--whole"]
    yield ["solve", "goofspiel", "--set", "cards=8"]
    yield ["solve", "liars-dice"]
    yield ["playtest", "connect-four", "--player", "learnt", "--player", "random", "--games", 100]
    yield ["balance", table]
    yield ["solve", table, "--all"]


def wait_after_ctrl_c(command, after):
    """None if it had ended already."""
    with subprocess.Popen([ZERMELO, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        time.sleep(after)
        if child.poll() is not None:
            return None
        child.send_signal(signal.SIGINT)
        pressed, complaint = time.monotonic(), child.communicate()[1]
    assert b"Traceback" not in complaint, complaint.decode()
    return time.monotonic() - pressed


def main():
    with tempfile.TemporaryDirectory() as folder:
        for command in commands(Path(folder)):
            limited = ZERMELO, *command, "--memory", f"{LIMIT}M", "--seconds", SECONDS
            finished(*limited)  # compiles
            run = finished(*limited)
            wait = max(wait_after_ctrl_c(command, after) or 0 for after in PRESSES)
            figures = f"{run.memory} MiB, {run.seconds:.1f} s of {SECONDS}, {wait:.2f} s after Ctrl-C"
            name = " ".join(word.name if isinstance(word, Path) else str(word) for word in command)
            fact(f"`{name}`", figures, run.memory <= LIBRARIES + 1.2 * LIMIT and wait <= 1)
