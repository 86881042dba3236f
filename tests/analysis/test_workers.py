"""What becomes of a sweep when its workers, its parent or its scheduler fail."""

import contextlib
import json
import multiprocessing
import subprocess
import sys
import threading
import time

import psutil
import pytest

import zermelo
from zermelo.analysis import cluster
from zermelo.analysis.parcels import Job
from zermelo.analysis.workers import locally
from zermelo.cli.file_commands import STARTER


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(number):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(number).status() != psutil.STATUS_ZOMBIE
    return False


def test_sigterm_ends_the_workers_too(write, tmp_path):
    stall = "        if self.stones > 1:\n            open(f'{os.getpid()}.worker', 'w').close()\n            time.sleep(999)\n"
    rules = "import os, time\n" + STARTER.format(name="Race").replace(
        "        return Heap(self", f"{stall}        return Heap(self"
    )
    command = [
        sys.executable,
        "-m",
        "zermelo",
        "sweep",
        write("race.py", rules),
        "--vary",
        "stones=1..5",
        "--threads",
        "2",
        "--seconds",
        "0",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as sweep:
        wait_for(lambda: len(list(tmp_path.glob("*.worker"))) == 2)
        sweep.terminate()
    workers = [int(path.stem) for path in tmp_path.glob("*.worker")]
    wait_for(lambda: not any(map(is_alive, workers)))


def test_in_a_batch_only_the_task_that_kills_its_worker_is_lost(monkeypatch):
    monkeypatch.setitem(sys.modules, "a_module_that_is_blocked", None)
    job = Job(lambda number: __import__("os")._exit(1) if number == 150 else -number, zermelo.Table([[1]]))
    results = list(locally(job, {number: number for number in range(300)}, 2))
    assert sorted(results) == [(number, None if number == 150 else -number) for number in range(300)]


def test_a_sweep_runs_inside_a_pools_worker():
    game, options = zermelo.load("rock-paper-scissors"), {"vary": {"1:2": [-1, 0]}, "threads": 2}
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        there = pool.apply(zermelo.sweep, (game,), options)
    assert [point.value for point in there.points] == [
        point.value for point in zermelo.sweep(game, vary=options["vary"], threads=1).points
    ]


@pytest.fixture
def scheduler(tmp_path):
    """It has no workers."""
    card = tmp_path / "scheduler.json"
    flags = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file".split()
    with subprocess.Popen(
        [sys.executable, "-m", "distributed.cli.dask_scheduler", *flags, card], stderr=subprocess.DEVNULL
    ) as process:
        wait_for(lambda: card.exists() and card.read_text().strip().endswith("}"))
        yield process, json.loads(card.read_text())["address"]
        process.kill()


@pytest.mark.thorough
def test_a_scheduler_with_no_workers_and_one_that_is_lost_each_get_a_message(run, scheduler, monkeypatch):
    process, address = scheduler
    command = "sweep", "rock-paper-scissors", "--vary", "1:2=0,1", "--scheduler", address
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0)
    assert "has had no workers" in run(*command).refusal

    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 120)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    threading.Timer(0.8, process.kill).start()
    assert "was lost" in run(*command).refusal
