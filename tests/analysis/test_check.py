import pytest

from zermelo.games import RULES

pytestmark = pytest.mark.usefixtures("unoptimised")

BASE = """
import random
import zermelo

class Box:
    def __init__(self, left):
        self.left = left
    def __eq__(self, other):
        return self.left == other.left
    def __hash__(self):
        return hash(self.left)

class Race(zermelo.Game):
    def start(self):
        return 9, 0
    def turn(self, state):
        return state[1]
    def moves(self, state):
        return [take for take in (1, 2, 3) if take <= state[0]]
    def play(self, state, take):
        return state[0] - take, 1 - state[1]
    def score(self, state):
        return 1 if state[1] else -1

class Faulty(Race):
"""
FAULTS = {
    "in place": "def start(self): return Box(9)\ndef turn(self, box): return 0\ndef moves(self, box): return [1] * box.left\ndef play(self, box, take):\n    box.left -= 1\n    return box",
    "not repeatable": "def play(self, state, take): return state[0] - take, random.randrange(2)",
    "`turn` returned -1": "def turn(self, state): return 1 - 2 * state[1]",
    "`score` is None": "def score(self, state): pass",
    "must give 2 numbers": "score = None\ndef payoffs(self, state): return 1, 2, 3",
    "`weight` returned -1": "def turn(self, state): return zermelo.CHANCE\ndef weight(self, state, move): return 2 - move",
    "look the same": "def sees(self, state, player): return None\ndef moves(self, state): return [t for t in (1, 2, 3) if t <= state[0] - 3]",
    "`bounds` says": "def bounds(self, state): return 0, 1",
    "`key` is the same": "def key(self, state): return state[0]",
    "`candidates` gives": "def candidates(self, state): return [1]",
    "ZeroDivisionError": "def score(self, state): return 1 // 0",
}


@pytest.mark.parametrize("name", RULES)
@pytest.mark.thinned(6)
def test_every_built_in_game_passes(run, name):
    answer = run("check", name, "--json").json
    assert answer["faults"] == [] and answer["positions"] > 100
    assert not any("Interpreted" in note or " 0 positions" in note for note in answer["notes"])


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_found_with_the_moves_that_lead_there(run, write, words):
    outcome = run("check", write("faulty.py", BASE + "".join(f"    {line}\n" for line in FAULTS[words].splitlines())))
    assert outcome.status == 1 and words in outcome.out
    assert "After the moves: " in outcome.out or "At the start" in outcome.out


def test_a_compiler_fault_is_found(run, write, monkeypatch):
    from zermelo.compiler.builtins import integers

    monkeypatch.setitem(integers._BITS, "BitXor", integers._BITS["BitOr"])
    outcome = run(
        "check", write("flip.py", BASE + "    def play(self, state, take): return state[0] - take, state[1] ^ 1\n")
    )
    assert outcome.status == 1 and "compiled and interpreted rules differ in their next states" in outcome.out
