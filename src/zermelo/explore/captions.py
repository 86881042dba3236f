"""Values in the page's words. A tone is what the page colours: good, even, bad, or none."""

from fractions import Fraction

from zermelo.analysis.play.worths import Worth
from zermelo.model.limits import CTRL_C
from zermelo.model.numbers import rounded
from zermelo.model.results import GameSolution, Solution
from zermelo.model.table import Table
from zermelo.report.blocks import figure, percent
from zermelo.report.solutions import verdict


def headline(solution: Solution, names: list[str], table: Table | None = None) -> str:
    return verdict(solution, names, table, has_json=False)


def notes(solution: GameSolution | None) -> list[str]:
    return [note.replace(CTRL_C.advice, "It was stopped.") for note in solution.notes] if solution else []


def amount(worth: Worth) -> str:
    if worth.status == "exact":
        return figure(worth.likely)
    return f"about {rounded(worth.likely, '.6g' if worth.is_close else '.3g')}"


def result(worth: Worth | None, is_a_duel: bool) -> tuple[str, str]:
    """Words and a tone. In a duel, which is zero-sum and has no luck, a move wins, draws or loses."""
    if worth is None:
        return "", ""
    if is_a_duel and worth.status == "exact":
        if not worth.likely:
            return "draws", "even"
        return (
            (f"wins {figure(worth.likely)}", "good") if worth.likely > 0 else (f"loses {figure(-worth.likely)}", "bad")
        )
    if is_a_duel and worth.least is not None and worth.least > 0:
        return f"wins at least {figure(worth.least)}", "good"
    if is_a_duel and worth.most is not None and worth.most < 0:
        return f"loses at least {figure(-worth.most)}", "bad"
    if worth.status == "bounded" and not worth.is_close:
        ends = ["?" if end is None else figure(end) for end in (worth.least, worth.most)]
        return f"gets {ends[0]} to {ends[1]}", ""
    return f"gets {amount(worth)}", ""


def cost(loss: Worth | None) -> str:
    if loss is None:
        return ""
    if loss.status == "exact":
        return figure(loss.likely)
    is_close_enough = loss.least is not None and loss.likely - loss.least <= loss.likely / 1000
    return f"about {rounded(loss.likely, '.3g')}" if is_close_enough else f"at least {figure(loss.least)}"


def share(number: Fraction) -> str:
    is_short = 1 < number.denominator < 1000
    return f"{number} ({percent(number)})" if is_short else percent(number)
