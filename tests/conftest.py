import compileall
import gc
import json
import os
import signal
import tempfile
from collections import Counter, OrderedDict
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from zermelo.cli.main import main
from zermelo.compiler.kernel import Compiler
from zermelo.engine import study

ROOT = Path(__file__).parent.parent
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # the usual 700 spends a twentieth of the run on collecting


def pytest_configure(config):
    """Tests neither read nor fill the user's own cache. The many processes that they start find bytecode ready."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore Ctrl-C
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(ROOT / "src", quiet=2)
        folder = tempfile.TemporaryDirectory(prefix="zermelo-tests-", ignore_cleanup_errors=True)
        os.environ["ZERMELO_CACHE"] = folder.name
        config.add_cleanup(folder.cleanup)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the cases that are left out for speed")


def pytest_collection_modifyitems(config, items):
    seen, left_out = Counter(), []
    for item in items:
        if thinned := item.get_closest_marker("thinned"):
            if seen[item.function] % thinned.args[0]:
                left_out.append(item)
            seen[item.function] += 1
        elif item.get_closest_marker("thorough"):
            left_out.append(item)
    if not config.getoption("--thorough"):
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def _interpreted_where_marked(request, monkeypatch):
    if request.node.get_closest_marker("interpreted") and not request.config.getoption("--thorough"):
        monkeypatch.setenv("ZERMELO_INTERPRET", "1")


_UNOPTIMISED = OrderedDict()


@pytest.fixture
def unoptimised(monkeypatch):
    """For small games, on which LLVM's optimiser and the audit would take most of the time.

    Other tests never get this code. With no audit, a fault of the compiler shows as a wrong answer.
    """
    attempt = Compiler._attempt

    def quickly(self, kernel, kinds, vet, quick):
        return attempt(self, kernel, kinds, None, quick or self.owner is not None)

    monkeypatch.setattr(Compiler, "_attempt", quickly)
    monkeypatch.setattr(study, "_recent", _UNOPTIMISED)


@pytest.fixture
def public():
    folder = ROOT.parent / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        assert self.err.count("\n") == 1, self.err
        return self.err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
