"""Pictures of games and their solutions, for a file or a notebook. Nothing heavy is imported until one is drawn."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zermelo.formats.files import ensure_file, whole_or_not_at_all
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError
from zermelo.model.game import Game, words_of
from zermelo.model.limits import Limits
from zermelo.model.results import GameSolution, TableSolution
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.model.table import Table
    from zermelo.report.canvas import Rows

_QUICK = 100_000  # nodes of a search that a notebook may repeat for each decision that it draws


def require_a_picture(file: str | os.PathLike[str]) -> None:
    """Before the work is done."""
    if Path(file).suffix.lower() not in (".svg", ".png"):
        raise InputError(f"--draw {file}: the name must end in .svg or .png.")
    ensure_file(Path(file))


def write_picture(file: str | os.PathLike[str], solution: Any, game: "Game | Table", limits: Limits) -> None:
    from zermelo.report.canvas import png_of, svg_of
    from zermelo.report.charts import solution_panels

    if isinstance(solution, TableSolution):
        rows = solution_panels(solution)
    else:
        assert isinstance(game, Game)
        rows = _tree(solution.policy._answers.rules if solution.policy is not None else Rules(game), solution, limits)
    picture = png_of(rows) if Path(file).suffix.lower() == ".png" else svg_of(rows).encode()
    with whole_or_not_at_all(Path(file)) as opened:
        opened.write(picture)


def in_a_notebook(thing: Any) -> str:
    from zermelo.model.table import Table
    from zermelo.report.canvas import svg_of
    from zermelo.report.html import fragment
    from zermelo.report.table_picture import table_panels

    if isinstance(thing, Table):
        return svg_of(table_panels(thing))
    if isinstance(thing, Game):
        return svg_of(_tree(Rules(thing), None, Limits.of()))
    if isinstance(thing, GameSolution) and thing.policy is not None and thing.opening is not None:
        answers = thing.policy._answers
        if thing.nodes <= _QUICK or answers.positions or answers.by_sight:
            return fragment(thing, svg_of(_tree(answers.rules, thing, Limits.of(seconds=2))))
    return fragment(thing)


def _tree(rules: Rules, solution: GameSolution | None, limits: Limits) -> "Rows":
    from zermelo.hidden.sketching import sketch
    from zermelo.report.tree_picture import tree_panel

    walk, answers, title = Walk(rules), None, "The tree"
    if solution is not None:
        walk = walk.follow(solution.opening or ())
    if solution is not None and solution.policy is not None:
        answers, title = solution.policy._answers, f"The tree, with the chosen moves in bold ({solution.status})"
    with enforced(limits):
        root = sketch(walk, answers, limits.afresh())
    return [[tree_panel(title, root, words_of(rules.game), rules.players)]]
