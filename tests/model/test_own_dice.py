"""Rules that roll their own dice are refused, with the line; rules that only look as if they might are solved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CASES, minimax

import zermelo

pytestmark = pytest.mark.usefixtures("unoptimised")

RULES = """import functools, os, random, secrets, time, uuid
import numpy
import zermelo
from random import choice
RNG, LUCK = random.Random(1), numpy.random.default_rng(1)
DRAWN = random.randrange(1, 7)

@functools.cache
def once():
    return random.randrange(1, 7)

def roll():
    number = {draw}
    return number

class Climb(zermelo.Game):
    # Move 3 climbs and any other ends the game, so random play all but never gets high.
    def start(self):
        return 0, {start}
    def turn(self, state):
        return 0
    def moves(self, state):
        return range(6) if 0 <= state[0] < 12 else ()
    def play(self, state, move):
        if move != 3:
            return -1, 0
        return state[0] + 1, state[1] + ({play} if state[0] == {height} else 0)
    def score(self, state):
        return state[1] + ({score} if state[0] == 12 else 0)
"""
ROLL_LINE = 13
DICE = [
    "random.randint(1, 6)", "choice((1, 2, 3))", "RNG.randrange(6)", "int(random.random() < 1e-9)",
    "random.Random().randrange(6)", "random.SystemRandom().randrange(6)", "secrets.randbelow(6)", "os.urandom(1)[0]",
    "uuid.uuid4().int % 6", "int(numpy.random.randint(6))", "int(LUCK.integers(6))",
    "int(numpy.random.default_rng().integers(6))", "int(numpy.random.RandomState().randint(6))",
]  # fmt: skip
CONSTANTS = [
    "DRAWN", "once()", "random.Random(7).randrange(6)", "random.seed(7) or random.randrange(6)",
    "int(numpy.random.default_rng(7).integers(6))", "numpy.random.seed(7) or int(numpy.random.randint(6))",
    "int(numpy.random.RandomState(7).randint(6))",
]  # fmt: skip
METHODS = ("start", "play", "score")


def climb(folder, draw, method, height=0, more=""):
    path = folder / "climb.py"
    calls = {name: "roll()" if name == method else "0" for name in METHODS}
    path.write_text(RULES.format(draw=draw, height=height, **calls) + more)
    return zermelo.load(path)


def test_the_refusal_names_the_line_and_chance(run):
    message = run("solve", CASES / "faults" / "rolls_its_own_die.py").refusal
    assert "rolls_its_own_die.py, line 9, in d6" in message and "zermelo.CHANCE" in message


@pytest.mark.parametrize("draw", DICE)
@pytest.mark.thinned(2)
@settings(max_examples=6)
@given(st.sampled_from(METHODS), st.integers(0, 11), st.booleans())
def test_a_roll_is_refused_wherever_it_hides(tmp_path, draw, method, height, hidden):
    game = climb(tmp_path, draw, method, height, "    def sees(self, state, player): return 0\n" if hidden else "")
    with pytest.raises(zermelo.RulesError, match=rf"line {ROLL_LINE}, in roll: .* zermelo.CHANCE"):
        zermelo.solve(game)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("draw", CONSTANTS)
@pytest.mark.thinned(3)
def test_a_number_that_is_drawn_once_or_from_a_fixed_seed_is_a_constant(tmp_path, draw, method):
    game = climb(tmp_path, draw, method)
    solution = zermelo.solve(game)
    assert solution.value[0] == minimax(game)(game.start())
    assert solution.engine == "compiled" or method != "start"


@pytest.mark.parametrize("draw", ["random.randint(1, 6)", "int(LUCK.integers(6))"])
def test_a_cache_does_not_hide_a_roll_for_each_position(tmp_path, draw):
    more = f"    @functools.cache\n    def score(self, state):\n        return {draw}\n"
    with pytest.raises(zermelo.RulesError, match=r"line 3[02], in score: .* zermelo.CHANCE"):
        zermelo.solve(climb(tmp_path, "0", None, more=more))


def test_a_generator_that_is_seeded_from_each_position_is_no_roll(tmp_path):
    game = climb(
        tmp_path,
        "0",
        None,
        more="    def score(self, state):\n        return random.seed(state[0]) or random.random()\n",
    )
    assert zermelo.solve(game).value[0] == minimax(game)(game.start())


def test_rules_that_count_their_calls_are_refused(tmp_path):
    more = "    def score(self, state):\n        return next(COUNT)\nCOUNT = iter(range(10**9))\n"
    with pytest.raises(zermelo.RulesError, match="not repeatable"):
        zermelo.solve(climb(tmp_path, "0", None, more=more))


@pytest.mark.parametrize("command", [["balance"], ["cost"], ["convert", "tree.efg"]])
def test_every_command_refuses_a_roll(run, command):
    assert "zermelo.CHANCE" in run(command[0], CASES / "faults" / "rolls_its_own_die.py", *command[1:]).refusal
