"""Gambit's files of tables. The first player's strategy changes fastest."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np

from zermelo.formats.gambit.tokens import Tokens, braced, quoted
from zermelo.model.numbers import Exact, written
from zermelo.model.readings import Source
from zermelo.model.results import distinct
from zermelo.model.table import MAX_CELLS, Table


def read_nfg(path: Path) -> Table:
    tokens = Tokens(path, "NFG", "1")
    players = len(tokens.players)
    sides = tokens.braced(lambda: tokens.braced(tokens.string) if tokens.ahead == "{" else range(tokens.natural()))
    shape = [len(side) for side in sides]
    if len(shape) != players or not all(shape):
        tokens.fail(f"each of the {players} players needs one or more strategies")
    if math.prod(shape) > MAX_CELLS or players > 30:
        tokens.fail(f"the table is past the limit of {MAX_CELLS:,} cells and 30 players")
    tokens.optional_string()

    def outcome() -> tuple[Exact, ...]:
        tokens.expect("{")
        tokens.string()
        values = []
        while tokens.ahead != "}":
            values.append(tokens.number())
        tokens.take()
        return tokens.payoffs(values)

    outcomes = [(0,) * players, *tokens.braced(outcome)] if tokens.ahead == "{" else None
    cells = []
    for _ in range(math.prod(shape)):
        if outcomes is None:
            cells.append(tuple(tokens.number() for _ in shape))
        elif (index := tokens.natural()) < len(outcomes):
            cells.append(outcomes[index])
        else:
            tokens.fail(f"there is no outcome {index}")
    tokens.finish()
    names = [[str(name if isinstance(name, str) and name else at) for at, name in enumerate(side, 1)] for side in sides]
    grids = [grid.reshape(shape, order="F") for grid in np.array(cells, object).T]
    table = Table(*grids, actions=names) if players > 1 else Table(grids[0][:, None], actions=[*names, ["-"]])
    return table.read_from(Source(path.stem, players=tuple(tokens.players)))


def nfg_text(table: Table, title: str) -> str:
    players = table.source.players or ()
    players = players if len(players) == len(table.shape) else tuple(f"Player {n}" for n in range(len(table.shape)))
    columns = [grid.ravel(order="F").tolist() for grid in table.numerators]
    cells = (" ".join(written(Fraction(top, table.denominator)) for top in cell) for cell in zip(*columns))
    strategies = braced(braced(map(quoted, distinct(side))) for side in table.actions)
    return "\n".join(
        [f"NFG 1 R {quoted(title)} {braced(map(quoted, distinct(players)))}", strategies, '""', "", *cells, ""]
    )
