"""The report of `solve` for a table, by each concept: the answer first, then the evidence."""

from collections.abc import Iterator
from fractions import Fraction

from zermelo.model.errors import listed
from zermelo.model.numbers import rounded
from zermelo.model.own_words import side_names
from zermelo.model.results import TableSolution, shares
from zermelo.report.blocks import MAX_ROWS, Block, Grid, Heading, Lines, both, figure, mixture, percent, plural
from zermelo.report.solutions import closing, each_gets, equilibria_grid, left_out_of, mixes_grid, share_text, verdict


def table_blocks(solution: TableSolution) -> Iterator[Block]:
    yield from _BY_CONCEPT.get(solution.concept, _nash_blocks)(solution)
    yield from closing(solution, f"Method: {solution.method}.")


def _nash_blocks(solution: TableSolution) -> Iterator[Block]:
    names = side_names(solution.table)
    yield verdict(solution, names, solution.table)
    yield mixes_grid(names, solution.actions, solution.equilibria[0].strategies)
    yield Lines(list(_facts(solution, names)))
    if solution.complete is not None or len(solution.equilibria) > 1:
        yield Heading(_how_many(solution))
        yield equilibria_grid(names, solution.actions, solution.equilibria, solution.components)
        yield from left_out_of(solution.equilibria)


def _facts(solution: TableSolution, names: list[str]) -> Iterator[str]:
    first = solution.equilibria[0]
    if first.regret:
        yield f"The most that anyone gains by deviating is {rounded(first.regret, '.1e')}."
    for name, side, mix in zip(names, solution.actions, first.strategies):
        if unused := [action for action, share in zip(side, mix) if not share]:
            yield f"Not played by {name}: {listed(unused)}."

    cells = (f"({', '.join(side[action] for side, action in zip(solution.actions, cell))})" for cell in solution.pure)
    yield f"Pure equilibria: {listed(cells, 12) or 'none'}."

    shifts = [0] * len(names)
    shifts[1] = solution.table.source.out_of or 0  # in a chart, what the columns do not lose they win
    levels = (
        f"{name} maximin {figure(maximin + shift)}, minimax {figure(minimax + shift)}"
        for name, maximin, minimax, shift in zip(names, solution.maximin, solution.minimax, shifts)
    )
    yield f"With one action alone: {'; '.join(levels)}."

    if solution.dominance:
        gone = (
            f"{names[one.player]}'s {one.action} (by {mixture(one.by) if len(one.by) < 3 else 'a mix'})"
            for one in solution.dominance
        )
        yield f"Dominated, in order of removal: {listed(gone, 8)}."


def _how_many(solution: TableSolution) -> str:
    found = len(solution.equilibria)
    noun = "equilibria" if found > 1 else "equilibrium"
    if sets := len(solution.components or ()):
        title = f"{found:,} extreme {noun} in {sets} connected {plural('set', sets)}"
    else:
        title = f"{found:,} {noun}"
    if not solution.complete:
        return f"{title} (incomplete)"
    return title if sets else f"{title}, and there are no others"


def _correlated_blocks(solution: TableSolution) -> Iterator[Block]:
    assert solution.distribution
    names, cells = side_names(solution.table), sorted(solution.distribution, key=lambda one: -one.share)
    if solution.value:
        paid = each_gets(names, map(both, solution.value))
        yield f"In the correlated equilibrium of the greatest total payoff, {paid} (exact)."
    else:
        yield "The greatest total payoff was not found. A Nash equilibrium stands in for it (estimated)."
    yield "A cell is drawn by these shares, and each player is told only their own action:"
    yield Grid(
        [*names, "share", ""], [[*one.actions, share_text(one.share), percent(one.share)] for one in cells], MAX_ROWS
    )
    if solution.ranges:
        spans = (_range(*ends) for ends in solution.ranges)
        yield f"Over all correlated equilibria, {each_gets(names, spans)}."


def _range(least: Fraction | None, most: Fraction | None) -> str:
    if most is None:
        return "an unknown amount" if least is None else f"at least {share_text(least)}"
    if least is None:
        return f"at most {share_text(most)}"
    return share_text(most) if least == most else f"{share_text(least)} to {share_text(most)}"


def _stable_blocks(solution: TableSolution) -> Iterator[Block]:
    found, names = len(solution.equilibria), solution.actions[0]
    if not found:
        yield "No strategy is evolutionarily stable (exact)."
        return
    number = f"{found:,}" if solution.complete else f"At least {found:,}"
    yield f"{number} evolutionarily stable {'strategies' if found > 1 else 'strategy'} (exact)."
    mixes = ((shares(names, one.strategies[0]), one.payoffs[0]) for one in solution.equilibria)
    yield Grid(
        ["the population plays", "and each gets"], [[mixture(mix), share_text(paid)] for mix, paid in mixes], MAX_ROWS
    )


def _quantal_blocks(solution: TableSolution) -> Iterator[Block]:
    names, found = side_names(solution.table), solution.equilibria[0]
    lead = (
        "As rationality grows without limit"
        if solution.rationality is None
        else f"At a rationality of {figure(solution.rationality)}"
    )
    amounts = (both(paid) if solution.value else f"about {rounded(paid, '.6g')}" for paid in found.payoffs)
    yield f"{lead}, {each_gets(names, amounts)} ({solution.status})."
    yield mixes_grid(names, solution.actions, found.strategies)


_BY_CONCEPT = {"correlated": _correlated_blocks, "stable": _stable_blocks, "quantal": _quantal_blocks}
