import itertools
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zermelo
from zermelo.engine.score_range import score_range
from zermelo.model.numbers import exact
from zermelo.model.rules import Rules

RULES = """
import enum
from fractions import Fraction
import zermelo
PRIZES = (3, -2, 5)
Result = enum.IntEnum("Result", {{"WON": 3, "LOST": 2}})

def sign(x):
    return (x > 0) - (x < 0)

class Scored(zermelo.Game):
    stake: int = 4
    def start(self): return 0
    def turn(self, s): return 0
    def moves(self, s): return []
    def play(self, s, move): return s
    def score(self, s):
        {}
"""


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("scores"), itertools.count()

    def load(*lines):
        path = folder / f"scored_{next(numbers)}.py"
        path.write_text(RULES.format("\n        ".join(lines)))
        return zermelo.load(path)

    return load


@pytest.mark.parametrize(
    "lines, expected",
    [
        (["return 1 if s else -1"], (-1, 1)),
        (["if s: return 7", "return 2"], (0, 7)),  # endless play pays 0
        (["return sign(s) * self.stake"], (-4, 4)),
        (["return PRIZES[s]"], (-2, 5)),
        (["return max(s, -3)"], (-3, None)),
        (["return 0.5 if s else 0"], (0, Fraction(1, 2))),
        (["won = s > 3", "return 2 * won - 1"], (-1, 1)),
        (["return self.stake if s else -self.stake / 8"], (Fraction(-1, 2), 4)),
        (["return 1 / 3 if s else -0.1"], (Fraction(-1, 10), Fraction(repr(1 / 3)))),
        (["return Fraction(2, 3) if s else Fraction('-1/7')"], (Fraction(-1, 7), Fraction(2, 3))),
        (["return Result.WON if s else -Result.LOST.value"], (-2, 3)),
        (["x = 1 if s else -2", "if self.stake: x = -x", "return x"], (-2, 2)),
        (["x = 1", "for _ in range(s):", "    y = x", "    x = 2 * y", "return x"], (None, None)),
        (["x = 1", "for _ in range(s): x = x / 2", "return x"], (None, None)),
        (["return s"], (None, None)),
        (["x = 1", "for _ in range(s): x = x + 1", "return x"], (None, None)),
        (["x = 1", "x += s", "return x"], (None, None)),
        (["x = 1", "x, y = s, 0", "return x"], (None, None)),
        (["x = 1", "if (x := s): pass", "return x"], (None, None)),
        (["if s > 9: s = 1", "return s"], (None, None)),
        (["sign = abs", "return sign(s)"], (None, None)),
        (["return [1, *range(s)][-1]"], (None, None)),
    ],
)
def test_the_range_that_the_source_shows(scored, lines, expected):
    assert score_range(Rules(scored(*lines))) == expected


FORMS = "({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "({} > {})", "({} or {})", "({} and {})"
FORMS += "({} if s % 2 else {})", "({}, {})[s % 2]", "(-{} + sign({}))", "(int({}) - (not {}))"
FORMS += "({} / 3 - {})", "(abs({}) // 2 * {})", "(Fraction({}) / 7 + {})"
EXPRESSIONS = st.recursive(
    st.sampled_from(["s", "1", "-2", "3", "0.5", "self.stake", "PRIZES[s % 3]", "(s > 0)"]),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_no_score_lies_outside_the_range(scored, expression):
    game = scored(f"return {expression}")
    least, most = score_range(Rules(game))
    scores = [exact(game.score(state) + 0) for state in range(-9, 10)]
    assert (least is None or least <= min(scores)) and (most is None or max(scores) <= most)
