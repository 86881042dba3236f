"""Scores that floats cannot hold are solved exactly, and refused where they would be averaged."""

from fractions import Fraction

import pytest

RULES = """from fractions import Fraction
import zermelo

class Heap(zermelo.Game):
    def start(self):
        return 6, 0
    def turn(self, state):
        return state[1]
    def moves(self, state):
        return [take for take in (1, 2) if take <= state[0]]
    def play(self, state, take):
        return state[0] - take, 1 - state[1]
    def score(self, state):
        return {0} if state[1] else -{0}
"""


@pytest.mark.parametrize(
    "score, size", [("10**400", 10**400), ("Fraction(5, 10**400)", Fraction(5, 10**400))], ids=["huge", "tiny"]
)
def test_they_are_solved_and_never_averaged(run, write, score, size):
    rules = write("heap.py", RULES.format(score))
    assert Fraction(run("solve", rules, "--json").json["value"][0]) == -size
    assert "averaged in floats" in run("solve", rules, "--budget", 2).refusal
    assert "averaged in floats" in run("playtest", rules).refusal


def test_a_rare_tiny_win_is_not_counted_as_a_draw(run, write, monkeypatch):
    monkeypatch.setattr("zermelo.engine.study.Study.has_extreme_scores", False)
    assert "averaged in floats" in run("playtest", write("heap.py", RULES.format("Fraction(5, 10**400)"))).refusal
