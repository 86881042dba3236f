"""The working of a small two-player table, as a course would set it out."""

from collections.abc import Iterator

from zermelo.model.numbers import brief
from zermelo.model.results import TableSolution
from zermelo.model.table import Table
from zermelo.tables.profiles import earnings, own_first, vector

MAX_SIDE = 8
SIDES = ("Row", "Column")


def working(table: Table, solution: TableSolution) -> Iterator[str]:
    if len(table.shape) != 2 or max(table.shape) > MAX_SIDE:
        yield f"Steps are shown for two-player tables of up to {MAX_SIDE} actions a side."
        return
    names = table.actions

    def paid(player: int, own: int, other: int) -> str:
        return brief(table.cell(player, *((other, own) if player else (own, other))))

    for player, side in enumerate(SIDES):
        grid = own_first(table, player)
        worst = ", ".join(f"{name} {paid(player, i, int(grid[i].argmin()))}" for i, name in enumerate(names[player]))
        yield f"{side}'s worst cases: {worst}. The best of them, the maximin, is {brief(solution.maximin[player])}."
    for gone in solution.dominance or ():
        by = " + ".join(name if share == 1 else f"{brief(share)} {name}" for name, share in gone.by.items())
        yield f"Round {gone.round}: {SIDES[gone.player]} drops {gone.action}, which always does worse than {by}."
    if not solution.dominance:
        yield "No action is strictly dominated."
    for player, side in enumerate(SIDES):
        grid = own_first(table, player)
        replies = (
            f"{' or '.join(name for i, name in enumerate(names[player]) if grid[i, j] == grid[:, j].max())} to {other}"
            for j, other in enumerate(names[1 - player])
        )
        yield f"{side}'s best replies: {'; '.join(replies)}."
    cells = "; ".join(f"({names[0][row]}, {names[1][column]})" for row, column in solution.pure)
    yield (
        f"Both are best replies at {cells}." if cells else "No cell is a best reply for both, so the players must mix."
    )
    first = solution.equilibria[0]
    for player, side in enumerate(SIDES):
        other = first.strategies[1 - player]
        yield (
            f"Against {SIDES[1 - player]}'s play, every action that {side} uses earns the same, and no other earns "
            "more:"
        )
        for action, earned in enumerate(earnings(table, player, [vector(mix) for mix in first.strategies])):
            terms = " + ".join(f"{brief(share)} x {paid(player, action, j)}" for j, share in enumerate(other) if share)
            yield (
                f"  {names[player][action]}: {terms} = "
                f"{brief(earned)}{' (used)' * bool(first.strategies[player][action])}"
            )
