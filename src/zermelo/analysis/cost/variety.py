"""How much of a table's variety best play keeps. The permille figures use integers alone."""

import math
from dataclasses import replace
from fractions import Fraction

from zermelo.analysis.balance.options import standing
from zermelo.model.findings import Cost
from zermelo.model.limits import Limits
from zermelo.model.results import Mix
from zermelo.model.table import Table
from zermelo.tables.profiles import pure_equilibria

_UNIQUE = "The equilibrium is unique."
_MANY = "There are many equilibria; the most varied one was measured."


def _millibits(mix: Mix) -> int:
    """The entropy of a mix that is first rounded to permille counts."""

    def log(number: int) -> int:
        return int(number**1000).bit_length() - 1

    counts = [math.floor(1000 * share) for share in mix if share]
    spare = 1000 - sum(counts)
    counts = [count + (place < spare) for place, count in enumerate(counts)]
    return log(1000) - sum(count * log(count) for count in counts if count) // 1000


def with_variety(report: Cost, shape: tuple[int, ...], table: Table | None, limits: Limits) -> Cost:
    """What the shape alone tells and, with a table, what its most varied equilibrium does."""
    rows, columns = shape
    uniform = [_millibits((Fraction(1, count),) * count) for count in shape]
    report = replace(
        report,
        subgamesAll=math.comb(rows + columns, rows) - 1,
        subgames2x2=math.comb(rows, 2) * math.comb(columns, 2),
        uniformPlayer=uniform[0],
        uniformEnemy=uniform[1],
    )
    if table is None:
        return report

    balance, _ = standing(table, limits)
    mixes = tuple(tuple(option.share for option in side.actions) for side in balance.players)
    support = [sum(map(bool, mix)) for mix in mixes]
    entropy = [_millibits(mix) for mix in mixes]
    return replace(
        report,
        id=table.source.name or "cost",
        notes=(*report.notes, *balance.notes, _UNIQUE if balance.unique else _MANY),
        reading=table.source.reading,
        table=table,
        actions=table.actions,
        strategies=mixes,
        value=balance.value,
        saddle=table.constant_sum and len(pure_equilibria(table)) > 0,
        playerSupport=support[0],
        enemySupport=support[1],
        livePermille=support[0] * 1000 // rows,
        enemyLivePermille=support[1] * 1000 // columns,
        playerEntropy=entropy[0],
        enemyEntropy=entropy[1],
        playerEntropyBits=balance.players[0].entropy,
        enemyEntropyBits=balance.players[1].entropy,
        retentionPermille=entropy[0] * 1000 // uniform[0] if rows > 1 else None,
        enemyRetentionPermille=entropy[1] * 1000 // uniform[1] if columns > 1 else None,
    )
