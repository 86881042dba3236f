"""The rules in `cases/rules` were written with no thought for zermelo. These are their known values to player 0."""

import runpy
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "cases" / "rules"


class Case(NamedTuple):
    name: str
    setting: dict
    value: str  # a decimal is right to its last digit
    basis: str  # "checked" by a separate solver, "published" by others, or only "ours"
    quick: bool = False  # it is solved in the tests
    player: int = 0

    @property
    def path(self):
        return FOLDER / f"{self.name}.py"

    def __str__(self):
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.setting.items())])

    def allows(self, least, most):
        """Whether the value can lie between these bounds, of which None is no bound."""
        slack = Fraction(1, 2 * 10 ** len(self.value.partition(".")[2])) if "." in self.value else 0
        value = Fraction(self.value)
        return (least is None or least <= value + slack) and (most is None or value - slack <= most)


def coins(count):
    """The mover's lead over each stretch of the row, from the shortest stretches up."""
    row, leads = runpy.run_path(FOLDER / "coins_in_a_row.py")["A"], [0] * (count + 1)
    for length in range(1, count + 1):
        leads = [max(row[at] - leads[at + 1], row[at + length - 1] - leads[at]) for at in range(count - length + 1)]
    return str(leads[0])


def cases(large=False):
    return [
        Case("blackjack", {}, "-0.024208", "checked", quick=True),
        Case("breakthrough", {}, "-1", "checked", quick=True),
        Case("breakthrough", {"width": 5}, "-1", "published"),
        Case("chopsticks", {}, "0", "checked", quick=True),
        Case("coins_in_a_row", {"n": 20}, coins(20), "checked", quick=True),
        *([Case("coins_in_a_row", {"n": 5000}, coins(5000), "checked")] if large else []),
        Case("courtiers", {}, "13/45", "ours"),
        Case("deck_builder", {}, "908501/31752", "checked"),
        Case("domineering", {"n": 5}, "-1", "published", quick=True),
        Case("domineering", {"n": 6}, "1", "published"),
        Case("domineering", {"n": 7}, "1", "published"),
        Case("dots_and_boxes", {}, "2", "checked", quick=True),
        Case("dots_and_boxes", {"rows": 3, "cols": 3}, "-3", "checked"),
        Case("eight_puzzle", {}, "1", "checked", quick=True),
        Case("game_2048", {}, "663098312572433/8000000000000000", "checked", quick=True),
        Case("hex", {"n": 4}, "1", "published"),
        Case("hex", {"n": 5}, "1", "published"),
        Case("kuhn_for_three", {}, "-1/48", "published", player=1),
        Case("liars_dice", {}, "-7/258", "checked"),
        Case("othello", {}, "-8", "checked", quick=True),
        Case("othello", {"cols": 6}, "16", "ours"),
        Case("quarto", {}, "0", "published"),
        Case("rook_ending", {}, "1", "ours"),
        Case("shut_the_box", {}, "956177159/9795520512", "checked", quick=True),
        Case("six_mens_morris", {}, "0", "published"),
        Case("subtraction", {"n": 100}, "-1", "checked", quick=True),
        Case("three_mens_morris", {}, "1", "checked", quick=True),
        Case("three_mens_morris", {"ban_centre": True}, "0", "checked", quick=True),
        Case("ur", {"pieces": 2}, "0.51857291", "published", quick=True),
        Case("ur", {"pieces": 3}, "0.51620110", "ours"),
        Case("wrapped_chess", {}, "1", "checked"),
        Case("yahtzee", {"boxes": 1}, "70/3", "checked", quick=True),
        Case("yahtzee", {"boxes": 7}, "139.9712924424", "checked"),
        Case("yahtzee", {"boxes": 9}, "178.9713451446", "checked"),
        Case("yahtzee", {"boxes": 13}, "245.8707745141", "checked"),
    ]
