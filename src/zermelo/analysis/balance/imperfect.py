"""What players pick who prefer better options, but not always."""

from dataclasses import replace
from fractions import Fraction

from zermelo.model.errors import LimitError
from zermelo.model.findings import Balance
from zermelo.model.limits import Limits
from zermelo.model.results import noted
from zermelo.tables.quantal import quantal_response


def with_quantal_shares(report: Balance, rationality: Fraction, clock: Limits) -> Balance:
    if report.table is None:
        return noted(report, "--rationality needs a table of first options, and there is none.")
    try:
        mixes = quantal_response(report.table, rationality, clock).equilibrium.strategies
    except LimitError as limit:
        return noted(report, f"The shares of imperfect players were not found. {limit}")
    sides = (
        replace(side, actions=tuple(replace(one, quantal_share=float(share)) for one, share in zip(side.actions, mix)))
        for side, mix in zip(report.players, mixes)
    )
    return replace(report, players=tuple(sides), rationality=rationality)
