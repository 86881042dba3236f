import functools
import os
import subprocess
import sys
from collections import OrderedDict
from fractions import Fraction

import everyday
import pytest
from oracles import CASES, minimax

import zermelo
from zermelo.compiler.builtins import integers
from zermelo.compiler.kernel import Compiler
from zermelo.engine import picking, study

SMALLER = {"Mancala": {"seeds": 2}, "Grundy": {"heap": 20}, "DropFour": {"width": 4, "height": 3}}
PRIZE = [1]


@pytest.mark.parametrize("rules", everyday.GAMES, ids=lambda rules: rules.__name__)
@pytest.mark.thinned(4)
def test_everyday_games_have_the_same_solution_both_ways(rules, monkeypatch, unoptimised):
    game = rules(**SMALLER.get(rules.__name__, {}))
    compiled = zermelo.solve(game)
    assert compiled.engine == "compiled", compiled.notes
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    reference = zermelo.solve(game)
    assert reference.engine == "interpreted"
    assert (compiled.value, compiled.best_moves, compiled.line) == (
        reference.value,
        reference.best_moves,
        reference.line,
    )


class Climb(zermelo.Game):
    """Only best play reaches the rare states, which random games therefore never show."""

    factor: int = 1
    length: int = 90

    def start(self):
        return 0, 1, ()

    def turn(self, state):
        return 0

    def moves(self, state):
        return range(8) if 0 <= state[0] < self.length else ()

    def play(self, state, move):
        steps, total, marks = state
        if move != 3:
            return -1, 0, ()
        return steps + 1, total * self.factor + 1, marks + ("rare",) if steps % 20 == 19 else marks

    def score(self, state):
        return state[1] * PRIZE[0] + len(state[2])


def test_a_state_that_outgrows_its_layout_is_compiled_again(unoptimised):
    solution = zermelo.solve(Climb())
    assert (solution.value[0], solution.engine) == (95, "compiled")


def test_an_overflow_starts_again_in_the_interpreter(unoptimised):
    solution = zermelo.solve(Climb(factor=2))
    assert (solution.value[0], solution.engine) == (2**91 - 1 + 4, "interpreted")
    assert len(solution.notes) == 1 and "test_engine.py, line" in solution.notes[0]


def test_a_changed_constant_is_never_served_from_a_cache():
    game = Climb(length=5)
    assert zermelo.solve(game).value[0] == 6
    PRIZE[0] = 3
    try:
        assert zermelo.solve(game).value[0] == 18
    finally:
        PRIZE[0] = 1
    game.length = 7
    assert zermelo.solve(game).value[0] == 8


class Halves(everyday.Chomp):
    def score(self, state):
        return 0.1 if state[1] else Fraction(2, 3)


class Thirds(everyday.Coins):
    def score(self, row):
        return Fraction(row.lead, 3 + row.player)


@pytest.mark.parametrize("game", [Halves(rows=2, columns=3), Thirds(count=9)])
def test_fractional_scores_stay_exact(game):
    solution = zermelo.solve(game)
    assert (solution.value[0], solution.engine) == (minimax(game)(game.start()), "compiled")


def test_a_module_edited_after_import_is_not_compiled_from_its_new_text(write, monkeypatch):
    from zermelo.cli.file_commands import STARTER

    path = write("edited_rules.py", STARTER.format(name="Race"))
    monkeypatch.syspath_prepend(path.parent)
    game = __import__("edited_rules").Race()
    path.write_text(path.read_text().replace("-1 if heap.mover == 0 else 1", "77"))
    assert zermelo.solve(game).value == (1, -1)


def test_a_fault_in_the_compiler_leaves_the_interpreter(monkeypatch):
    monkeypatch.setattr("zermelo.compiler.kernel.loaded", None)
    monkeypatch.setattr(study, "_recent", OrderedDict())
    solution = zermelo.solve(Climb(length=3))
    assert (solution.value[0], solution.engine) == (4, "interpreted") and "could not handle" in solution.notes[0]


def start(cache):
    command = [sys.executable, "-m", "zermelo", "solve", "tic-tac-toe", "--moves", "1 2"]
    return subprocess.Popen(command, env={**os.environ, "ZERMELO_CACHE": str(cache)}, stdout=subprocess.PIPE, text=True)


def solves(process):
    output = process.communicate()[0]
    return process.returncode == 0 and "wins 1" in output and "compiled" in output


@pytest.mark.thorough
def test_the_cache_survives_a_race_damage_and_being_unwritable(tmp_path):
    assert all(map(solves, [start(tmp_path / "cache") for _ in range(3)]))
    entries = {path: path.read_bytes() for path in (tmp_path / "cache").iterdir()}
    stamps = [path.stat().st_mtime_ns for path in entries]
    assert entries and solves(start(tmp_path / "cache"))
    assert stamps == [path.stat().st_mtime_ns for path in entries]
    for path, data in entries.items():
        path.write_bytes(data[:200] + bytes(len(data) - 200))
    assert solves(start(tmp_path / "cache"))
    assert {path: path.read_bytes() for path in entries} == entries
    assert solves(start(next(iter(entries)) / "below-a-file"))


MISCOMPILED = {
    "vec_add": 1, "contains": 1, "ctor_init": 11, "extend_gen": 2, "zip_live": 2, "sort_key": 0, "match_bind": 11,
    "intflag": 1, "fold_hang": 8, "bound_16384": 16384,
}  # fmt: skip


@pytest.mark.parametrize("name", MISCOMPILED)
def test_rules_that_invite_a_shortcut_have_pythons_value(name):
    game = zermelo.load(CASES / "faults" / f"{name}.py")
    solution = zermelo.solve(game, value_only=True)
    assert solution.value[0] == MISCOMPILED[name] == minimax(game)(game.start())
    assert solution.engine == ("interpreted" if name == "intflag" else "compiled")


def test_every_build_is_compared_with_the_interpreter_and_a_bad_one_is_never_cached(monkeypatch):
    class Flip(everyday.Chomp):
        def score(self, state):
            return state[1] ^ 1

    monkeypatch.setitem(integers._BITS, "BitXor", integers._BITS["BitOr"])
    for _ in range(2):
        study._recent.clear()
        solution = zermelo.solve(Flip(rows=2, columns=2))
        assert solution.value[0] == minimax(Flip(rows=2, columns=2))(Flip(rows=2, columns=2).start())
        assert solution.engine == "interpreted" and "a fault of the compiler" in solution.notes[0]


def test_a_hint_that_a_listing_never_asks_for_does_not_stop_it_compiling():
    class Hinted(type(zermelo.load("dice-duel"))):
        def bounds(self, state):
            return -1, 1 + len(f"{state}") * 0

    assert zermelo.solve(Hinted()).engine == "compiled"


def test_a_changed_integer_parameter_needs_no_new_translation(monkeypatch, unoptimised):
    class Heap(type(zermelo.load(CASES / "rules" / "subtraction.py"))):
        pass

    def value(n):
        solution = zermelo.solve(Heap(n=n), value_only=True, threads=1)
        assert solution.engine == "compiled"
        return solution.value[0]

    assert [value(n) for n in range(28, 32)] == [-1, 1, -1, 1]
    monkeypatch.setattr(Compiler, "_translated", None)
    assert [value(n) for n in range(32, 50)] == [-1 if n % 7 in (0, 2) else 1 for n in range(32, 50)]


def test_a_long_solve_gets_code_for_its_own_parameters(monkeypatch, unoptimised):
    class Heap(type(zermelo.load(CASES / "rules" / "subtraction.py"))):
        pass

    monkeypatch.setattr(picking, "_TRIAL", -1)
    monkeypatch.setattr(study, "_recent", OrderedDict())
    solutions = [zermelo.solve(Heap(n=n), value_only=True) for n in range(28, 32)]
    assert [(one.value[0], one.engine) for one in solutions] == [(-1, "compiled"), (1, "compiled")] * 2
    assert [varying for varying, *_ in study._recent] == [(), (), (), ("n",), ()]


class Wide(zermelo.Game):
    """Nim on the high bits of one integer."""

    def start(self):
        return 0, 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        return [bit for bit in (3, 70, 100, 101, 120) if not state[0] >> bit & 1]

    def play(self, state, bit):
        return state[0] | 1 << bit | (bit == 100) << 101, 1 - state[1]

    def score(self, state):
        return (state[0] >> 119) * (1 if state[1] else -1)


def test_a_board_of_more_than_64_bits_compiles():
    solution = zermelo.solve(Wide())
    assert (solution.value[0], solution.engine) == (minimax(Wide())(Wide().start()), "compiled")


class Counted:
    def __init__(self, total=0, steps=0):
        self.total, self.steps = total, steps

    @functools.cached_property
    def worth(self):
        return self.total

    def __eq__(self, other):
        return (self.total % 3, self.steps) == (other.total % 3, other.steps)

    def __hash__(self):
        return hash((self.total % 3, self.steps))


class Adding(zermelo.Game):
    def start(self):
        return Counted()

    def turn(self, state):
        return state.steps % 2

    def moves(self, state):
        return range(9) if state.steps < 30 else ()

    def play(self, state, move):
        return Counted(state.total + 10**move, state.steps + 1)

    def score(self, state):
        return state.total % 3


def test_a_class_whose_equality_knows_a_symmetry_is_taken_at_its_word():
    solution = zermelo.solve(Adding(), budget=1000)
    assert (solution.value[0], len(solution.policy)) == (0, 30) and "overlooks" in solution.notes[0]


def test_a_cached_property_that_has_gone_stale_has_pythons_value(unoptimised):
    class Plain:
        def __init__(self, total, steps):
            self.total, self.steps = total, steps

        @functools.cached_property
        def worth(self):
            return self.total

    class Stale(Adding):
        def start(self):
            return Plain(0, 27)

        def play(self, state, move):
            after = Plain(state.total + move, state.steps + 1)
            if after.total == 24 and after.worth:
                after.total = 0
            return after

        def turn(self, state):
            return 0

        def score(self, state):
            return state.worth

    assert zermelo.solve(Stale()).value[0] == 24


class LongSums(zermelo.Game):
    players = 1

    def start(self):
        return ()

    def turn(self, picks):
        return 0

    def moves(self, picks):
        return range(4) if len(picks) < 2 else ()

    def play(self, picks, move):
        return (*picks, move)

    def score(self, picks):
        return (sum((1 << 62) + pick for pick in picks) + abs(-(1 << 63) + picks[0])) % 1009


def test_a_sum_past_64_bits_is_compiled_again_with_more_room(unoptimised):
    game = LongSums()
    solution = zermelo.solve(game, value_only=True)
    best = max(game.score((first, second)) for first in range(4) for second in range(4))
    assert (solution.value[0], solution.engine) == (best, "compiled")
