"""`balance`: for a table, its options; for rules, the first decision's options and the shape of best play."""

from collections.abc import Iterable, Mapping

from zermelo.analysis.balance.options import table_balance
from zermelo.model.errors import InputError
from zermelo.model.findings import Balance
from zermelo.model.game import Game
from zermelo.model.limits import Limits
from zermelo.model.numbers import Number
from zermelo.model.table import Table


def balanced(
    game: Game | Table,
    slack: Number | None,
    field: Mapping[str, Number] | None,
    moves: str | Iterable[object],
    limits: Limits,
) -> Balance:
    if isinstance(game, Table):
        if moves:
            raise InputError("--moves needs rules to play them by, but this game is a table.")
        return table_balance(game, slack, field, limits)
    from zermelo.analysis.balance.openings import rules_balance

    return rules_balance(game, slack, field, moves, limits)
