"""Which fields of a state drop out as running totals. Whatever is decided, the value is the interpreter's."""

import textwrap

import pytest

import zermelo

pytestmark = pytest.mark.usefixtures("unoptimised")

RULES = """
import copy, dataclasses, typing, zermelo
COINS = (3, 9, 1, 2, 7, 4, 6, 5)

class Named(typing.NamedTuple):
    left: int
    right: int
    scores: tuple

@dataclasses.dataclass
class Seat:
    points: int = 0

@dataclasses.dataclass
class Table:
    left: int
    right: int
    seats: list

class Coins(zermelo.Game):
    def start(self):
        return {start}

    def ends(self, s):
        return {ends}

    def turn(self, s):
        left, right = self.ends(s)
        return (right - left) % 2

    def moves(self, s):
        left, right = self.ends(s)
        return [0, 1] if left < right else []

    def play(self, s, move):
        left, right = self.ends(s)
        me, coin = self.turn(s), COINS[right - 1 if move else left]
        left, right, gain = left + 1 - move, right - move, -coin if me else coin
{play}

    def score(self, s):
        return {score}
"""
POSITIONS = 45  # stretches of the row
FLAT = "0, 8, 0", "s[0], s[1]"
TOTALS = {
    "a margin": (*FLAT, "return left, right, s[2] + gain", "2 * s[2] + 1"),
    "one for each player": (
        "Named(0, 8, (0, 0))",
        "s.left, s.right",
        "scores = list(s.scores)\nscores[me] += coin\nreturn Named(left, right, tuple(scores))",
        "s.scores[0] - s.scores[1]",
    ),
    "objects in a list": (
        "Table(0, 8, [Seat(), Seat()])",
        "s.left, s.right",
        "s = copy.deepcopy(s)\ns.left, s.right = left, right\ns.seats[me].points += coin\nreturn s",
        "sum(seat.points * sign for seat, sign in zip(s.seats, (1, -1)))",
    ),
    "dicts": (
        "{'left': 0, 'right': 8, 'won': {0: 0, 1: 0}}",
        "s['left'], s['right']",
        "return {'left': left, 'right': right, 'won': {**s['won'], me: s['won'][me] + coin}}",
        "s['won'][0] - s['won'][1]",
    ),
}
RARELY = "(left, right) == (7, 7) and move and s[0] == 7"
NO_TOTALS = {
    "its sign": (*FLAT, "return left, right, s[2] + gain", "1 if s[2] > 0 else -1"),
    "a cap": (*FLAT, "return left, right, min(s[2] + gain, 5)", "s[2]"),
    "a rare doubling": (*FLAT, f"return left, right, (s[2] + s[2] if {RARELY} else s[2]) + gain", "s[2]"),
    "a rare loss of all": (*FLAT, f"return left, right, 0 if {RARELY} else s[2] + gain", "s[2]"),
    "a rare look": (*FLAT, f"return left, right, s[2] + gain + (9 if {RARELY} and s[2] else 0)", "s[2]"),
    "a look that is caught": (
        *FLAT,
        "try:\n    gain += s[2] > 2\nexcept Exception:\n    pass\nreturn left, right, s[2] + gain",
        "s[2]",
    ),
    "an end that ignores it": (*FLAT, "return left, right, s[2] + gain", "0 if s[0] == 8 else s[2]"),
    "an end that halves it": (*FLAT, "return left, right, s[2] + gain", "s[2] / 2"),
}


def game_of(write, start, ends, play, score):
    text = RULES.format(start=start, ends=ends, play=textwrap.indent(play, " " * 8), score=score)
    return zermelo.load(write("coins.py", text))


@pytest.mark.parametrize("name", [*TOTALS, *NO_TOTALS])
@pytest.mark.thinned(2)
def test_only_a_field_that_is_only_added_to_drops_out(name, write, monkeypatch):
    game = game_of(write, *(TOTALS | NO_TOTALS)[name])
    found, searched = zermelo.solve(game, whole=True), zermelo.solve(game)
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    plain = zermelo.solve(game, whole=True)
    assert (found.engine, found.positions) == ("compiled", POSITIONS if name in TOTALS else plain.positions)
    assert plain.positions > POSITIONS
    assert (found.value, found.best_moves, found.distance) == (plain.value, plain.best_moves, plain.distance)
    assert (searched.value, searched.best_moves) == (plain.value, plain.best_moves)
    assert len(found.policy) == len(plain.policy)
    assert all(found.at(state).value == plain.at(state).value for state in list(plain.policy)[::7])


def test_a_policy_takes_whole_states_with_any_total(write):
    solution = zermelo.solve(game_of(write, *TOTALS["a margin"]), whole=True)
    assert solution.policy[2, 6, 1000] == solution.policy[2, 6, -3]
    assert solution.at((2, 6, 1000)).value[0] - solution.at((2, 6, 0)).value[0] == 2000
    assert (2, 6) not in solution.policy and (2, 6, "many") not in solution.policy
