"""A saved solution answers as the solve did, and a file that cannot is refused with the reason."""

import json
import os
import pickle
import random
import subprocess
import sys
import zipfile

import everyday
import pytest
from oracles import CASES, Graphs, TableGraphs, random_graph
from real_games import FOLDER
from rewarding import Maze, Stepped, SteppedAlone, Tallied, rewarded_graph

import zermelo
from zermelo.formats import saved_solutions
from zermelo.solving import by_descent, by_listing, saving

pytestmark = pytest.mark.usefixtures("unoptimised")

KEPT = CASES / "saved-format-1"
GAMES = {
    "retrograde": lambda: zermelo.load("pursuit", set={"width": 3, "height": 3}),
    "subgames": lambda: zermelo.load("centipede"),
    "tables": lambda: zermelo.load("tian-ji"),
    "exact on loops": lambda: zermelo.load("pig", set={"goal": 5}),
    "tables on loops": lambda: TableGraphs(graphs=tuple(random_graph(seed, 8, (0, 2, 3), True) for seed in range(5))),
    "stalling": lambda: Graphs(graphs=tuple(random_graph(seed, 12, (0, 1, 2), True) for seed in range(9))),
    "totals": lambda: Tallied(graphs=tuple(rewarded_graph(seed, 14) for seed in range(4))),
    "totals with chance": lambda: Tallied(graphs=tuple(rewarded_graph(seed, 14, (0, 1, 2)) for seed in range(4))),
    "steps and loops": lambda: Stepped(graphs=tuple(rewarded_graph(seed, 14, loops=True) for seed in range(9))),
    "costs": lambda: SteppedAlone(graphs=tuple(rewarded_graph(seed, 9, (0, 2), True, (0, -1)) for seed in range(20))),
    "a maze": Maze,
    "a set": lambda: zermelo.load(FOLDER / "dots_and_boxes.py", set={"rows": 1}),
}


def assert_same_answers(solved, saved):
    assert len(saved.policy) == len(solved.policy) > 0
    for state in list(solved.policy)[:: 1 + len(solved.policy) // 60]:
        one, other = solved.at(state), saved.at(state)
        assert (one.value, one.bounds, one.distance, one.moves) == (
            other.value,
            other.bounds,
            other.distance,
            other.moves,
        )
        assert (set(one.best_moves), one.strategy) == (set(other.best_moves), other.strategy)
        if one.distance is None:  # on a loop, the first move is the one that makes progress
            assert one.best_moves[:1] == other.best_moves[:1] or "depth first" in one.method


@pytest.mark.parametrize("interpret", ["", "1"])
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.thinned(3)
def test_a_saved_solution_answers_as_the_solve_did(name, interpret, tmp_path, monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    monkeypatch.setattr(saving, "_BLOCK", 50)
    game = GAMES[name]()
    solved = zermelo.solve(game, save=tmp_path / "game")
    saved = zermelo.solve(game, saved=tmp_path / "game", whole=True)
    assert (saved.value, saved.positions, saved.at_distance) == (solved.value, solved.positions, solved.at_distance)
    assert_same_answers(solved, saved)


@pytest.mark.parametrize("name", ["totals", "totals with chance", "a set"])
def test_a_depth_first_solution_is_saved_too(name, tmp_path, monkeypatch):
    for module, setting in ((by_listing, "MANY_MOVES"), (by_listing, "MANY_WITH_CHANCE")):
        monkeypatch.setattr(module, setting, 0)
    monkeypatch.setattr(by_descent, "_A_POSITION", 1 << 40)
    solved = zermelo.solve(game := GAMES[name](), save=tmp_path / "game")
    assert "depth first" in solved.method
    assert_same_answers(solved, zermelo.solve(game, saved=tmp_path / "game"))


@pytest.mark.parametrize("name", ["compiled", "interpreted"])
def test_files_of_format_1_open_under_any_hash_seed(name):
    """They were written under another version of Python than the tests' own."""
    command = [sys.executable, "-m", "zermelo", "solve", KEPT / "market.py", "--saved", KEPT / f"{name}.zermelo"]
    done = subprocess.run(
        [*command, "--moves", "fig plum", "--each", "--json"],
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": str(len(name))},
    )
    assert done.returncode == 0, done.stderr
    fresh = zermelo.solve(zermelo.load(KEPT / "market.py"), moves="fig plum", each=True)
    found = {move["move"]: (move["value"][0], move["distance"]) for move in json.loads(done.stdout)["moves"]}
    assert found == {move.move: (str(move.value[0]), move.distance) for move in fresh.moves} and len(found) > 1


RACE = """
import zermelo
STEPS = (1, 2)
class Race(zermelo.Game):
    stones: int = 9
    def start(self):
        return self.stones, 0
    def turn(self, state):
        return state[1]
    def moves(self, state):
        return [step for step in STEPS if step <= state[0]]
    def play(self, state, step):
        return state[0] - step, 1 - state[1]
    def score(self, state):
        return 1 if state[1] else -1
"""


def test_other_rules_or_parameters_are_refused_and_a_comment_is_no_change(run, write):
    write("race.py", RACE)
    assert run("solve", "race.py", "--save", "race.zermelo").status == 0
    assert (
        "stones=9, and not stones=8" in run("solve", "race.py", "--saved", "race.zermelo", "--set", "stones=8").refusal
    )
    assert "from Race, whose rules differ" in run("solve", "nim", "--saved", "race.zermelo").refusal
    for old, new in (("(1, 2)", "(1, 3)"), ("else -1", "else -2")):
        write("race.py", RACE.replace(old, new))
        assert "rules that differ" in run("solve", "race.py", "--saved", "race.zermelo").refusal
    write("race.py", "# A race.\n" + RACE + '    def show(self, state):\n        return "o" * state[0]\n')
    assert run("solve", "race.py", "--saved", "race.zermelo", "--json").json["value"] == ["-1", "1"]


def test_a_hint_that_the_rules_call_counts_and_a_dicts_order_is_remarked_on(run, write):
    rules = RACE.replace("(1, 2)", "{1: 0, 2: 0}").replace("in STEPS", "in self.candidates(state)")
    rules += "    def candidates(self, state):\n        return [step for step in STEPS if step <= state[0]]\n"
    run("solve", write("race.py", rules), "--save", "race.zermelo")
    assert "another order" not in run("solve", "race.py", "--saved", "race.zermelo").out
    write("race.py", rules.replace("{1: 0, 2: 0}", "{2: 0, 1: 0}"))
    assert "another order" in run("solve", "race.py", "--saved", "race.zermelo").out
    write("race.py", rules.replace("in STEPS", "in (1,)"))
    assert "rules that differ" in run("solve", "race.py", "--saved", "race.zermelo").refusal


HIDING_PLACES = {
    "import helper\ndef top(module): return module.TOP\nmost = lambda: top(helper)": "helper.py",
    "import collections\nTOPS = collections.defaultdict(lambda: 3)\nmost = lambda: TOPS.default_factory()": "race.py",
    "get = {'top': 3}.get\nmost = lambda: get('top')": "race.py",
    "import enum\nclass Kind(enum.Enum): A = 0\nKind.A.top = 3\nmost = lambda: Kind.A.top": "race.py",
    "def most(): return most.top\nmost.top = 3": "race.py",
    "import numpy\ntop = numpy.vectorize(lambda _: 3)\nmost = lambda: int(top(0))": "race.py",
    "import pathlib\nmost = lambda: int(pathlib.Path('top.txt').read_text())": "top.txt",
}


@pytest.mark.parametrize("head", HIDING_PLACES)
def test_a_change_is_noticed_wherever_the_rules_keep_it(run, write, tmp_path, head):
    write("helper.py", "TOP = 3"), write("top.txt", "3")
    write("race.py", head + RACE.replace("in STEPS", "in range(1, most() + 1)"))
    run("solve", "race.py", "--save", "race.zermelo")
    assert run("solve", "race.py", "--saved", "race.zermelo").status == 0
    changed = HIDING_PLACES[head]
    write(changed, (tmp_path / changed).read_text().replace("3", "4"))
    words = "played otherwise" if changed == "top.txt" else "rules that differ"
    assert words in run("solve", "race.py", "--saved", "race.zermelo").refusal


@pytest.mark.thorough
def test_a_pickled_result_keeps_the_rules_constants_and_knows_its_own_file(tmp_path):
    game, path = zermelo.load(KEPT / "market.py"), tmp_path / "market"
    solved = zermelo.solve(game, save=path)
    results = solved, zermelo.solve(game), zermelo.solve(game, saved=path)
    for twin in map(pickle.loads, map(pickle.dumps, results)):
        assert twin.at(game.start()).moves == solved.at(game.start()).moves
    kept = pickle.dumps(results[-1])
    zermelo.solve(type(game)(tax=2), save=path)
    with pytest.raises(zermelo.InputError, match="has been replaced"):
        pickle.loads(kept).at(game.start())
    with pytest.raises(zermelo.InputError, match="another load"):
        solved.at(zermelo.load(KEPT / "market.py").start())


def test_a_position_that_is_not_in_the_file_is_named_so(run):
    run("solve", "tic-tac-toe", "--moves", "5 1", "--save", "t.zermelo")
    assert run("solve", "tic-tac-toe", "--moves", "5 1 9", "--saved", "t.zermelo").status == 0
    message = run("solve", "tic-tac-toe", "--moves", "1 5", "--saved", "t.zermelo").refusal
    assert 'not in t.zermelo, which was solved from the moves "5 1"' in message
    assert run("play", "tic-tac-toe", "--saved", "t.zermelo").refusal == message


def test_a_cut_or_damaged_file_is_refused_and_never_misread(tmp_path):
    game, path, chooser = everyday.Chomp(rows=2), tmp_path / "chomp", random.Random(0)
    right, data = zermelo.solve(game, save=path, each=True), path.read_bytes()
    cuts = [data[:size] for size in (0, 1, 30, 200, len(data) // 2, len(data) - 1)]
    places = chooser.sample(range(len(data)), 150)
    flips = [data[:at] + bytes([data[at] ^ 1 << chooser.randrange(8)]) + data[at + 1 :] for at in places]
    refused = 0
    for spoilt in cuts + flips:
        path.write_bytes(spoilt)
        try:
            assert zermelo.solve(game, saved=path, each=True).moves == right.moves and spoilt in flips
        except zermelo.InputError as error:
            assert "damaged or cut short" in str(error)
            refused += 1
    assert refused > 100


def test_a_newer_format_and_another_kind_of_file_are_named(run, write, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_solutions, "FORMAT", 2)
    run("solve", "nim", "--save", "new.zermelo")
    monkeypatch.setattr(saved_solutions, "FORMAT", 1)
    assert "format 2, which is newer" in run("solve", "nim", "--saved", "new.zermelo").refusal
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    for name in (write("notes.txt", "Some notes."), "other.zip"):
        assert "is not a saved solution" in run("solve", "nim", "--saved", name).refusal
    assert "cannot be read" in run("solve", "nim", "--saved", "none").refusal


def test_a_failed_save_leaves_the_old_file_and_another_kind_is_never_replaced(run, write, tmp_path, monkeypatch):
    run("solve", "nim", "--save", "nim.zermelo")
    before = (tmp_path / "nim.zermelo").read_bytes()

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(saved_solutions, "_packed", disk_full)
    assert "No space left" in run("solve", "tic-tac-toe", "--save", "nim.zermelo").refusal
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
    assert "is there already" in run("solve", write("race.py", RACE), "--save", "race.py").refusal


def test_play_balance_and_positions_read_a_saved_solution(run, write, monkeypatch):
    run("solve", "tic-tac-toe", "--save", "t.zermelo")
    fresh, saved = (run("balance", "tic-tac-toe", *flags, "--json").json for flags in ([], ["--saved", "t.zermelo"]))
    assert (saved["players"], saved["play"]) == (fresh["players"], fresh["play"])
    lines = run("solve", "tic-tac-toe", "--saved", "t.zermelo", "--positions", write("p.txt", "1 2\n5\n")).out
    assert [line.split()[0] for line in lines.splitlines()] == ["1", "0"]
    monkeypatch.setattr("sys.stdin", write("typed.txt", "hint\nquit\n").open())
    assert "the game ends in 9 moves" in run("play", "tic-tac-toe", "--saved", "t.zermelo").out
