"""The report of `solve`: the answer first, then the evidence."""

import itertools
import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.numbers import brief, plain, rounded, written
from zermelo.model.own_words import side_names
from zermelo.model.results import Equilibrium, GameSolution, MoveValue, Solution, TableSolution, shares
from zermelo.report.blocks import (
    MAX_ROWS,
    Block,
    Grid,
    Heading,
    Lines,
    both,
    count,
    decimals,
    figure,
    filled,
    mixture,
    percent,
    roughly,
)
from zermelo.report.decisions import decision_blocks, with_marks


def _outward(end: Fraction | None, rounding: str) -> str:
    """A bound in print is rounded outward, so that it is still a proof."""
    if end is None:
        return "unknown"
    return (
        brief(end)
        if end.denominator < 1000
        else str(Context(12, rounding).divide(Decimal(end.numerator), end.denominator))
    )


def verdict(solution: Solution, names: list[str], table: Any = None) -> str:
    sentence, reading = _value(solution, names, table), table and table.source.reading
    if reading and (unplayed := len(reading.unplayed)):
        pairs = f"{unplayed:,} unplayed pairs are" if unplayed > 1 else "One unplayed pair is"
        sentence += f" {pairs} counted as even."
    if any(brief(payoff).startswith("~") for payoff in solution.value or ()):
        sentence += " The fraction is long, so it is rounded here; --json has it whole."
    return sentence


def _regret_of(solution: Any) -> Fraction | None:
    found: Fraction | None = getattr(solution, "regret", None)
    return found


def _at_most(number: Fraction) -> str:
    return f"{Context(2, ROUND_CEILING).divide(Decimal(number.numerator), number.denominator):g}"


def _estimate(solution: Solution) -> Fraction | float:
    """A float is infinite or 0 where the bounds are past its range."""
    least, most = solution.bounds or (None, None)
    if least is None or most is None or least <= (solution.estimate or 0) <= most:
        return solution.estimate or 0.0
    return (least + most) / 2


def _value(solution: Solution, names: list[str], table: Any) -> str:
    value, first = solution.value, names[0]
    if solution.estimate == -math.inf:
        return f"{first} may lose without limit, so this position has no value."
    if value is None:
        least, most = solution.bounds or (None, None)
        span = f"from {_outward(least, ROUND_FLOOR)} to {_outward(most, ROUND_CEILING)}"
        proved = "No bounds are proved." if least is None and most is None else f"The proved bounds are {span}."
        if solution.status == "estimated" and (regret := _regret_of(solution)) is not None:
            payoffs = getattr(solution, "payoffs", None) or (solution.estimate or 0.0,)
            paid = ", ".join(f"{name} gets about {rounded(payoff, '.6g')}" for name, payoff in zip(names, payoffs))
            return f"Near an equilibrium, {paid} (estimated). Nobody gains more than {_at_most(regret)} by deviating."
        if solution.status != "estimated" or table is not None:
            return f"{first} gets about {rounded(_estimate(solution), '.9g')} ({solution.status}). {proved}"
        lead = (
            "Best play gets at least"
            if getattr(solution, "alone", None)
            else f"In self-play, {solution._words.player(0, 'player {}')} gets"
        )
        return f"{lead} about {roughly(solution.estimate or 0.0)} (estimated). {proved}"
    if table is not None and table.source.out_of and value[0] * 2 == table.source.out_of:
        total = table.source.out_of
        return (
            "An even match with best play: "
            f"{'50% each' if total == 1 else f'{plain(value[0])} out of {plain(total)} each'} (exact)."
        )
    if len(value) == 2 and sum(value) == 0 and (table is None or table.constant_sum):
        if value[0] == 0:
            return "An even game with best play: the value is 0 (exact)."
        return (
            f"{first} {'wins' if value[0] > 0 else 'loses'} {both(abs(value[0]))}{'' if table is None else ' a round'} "
            "with best play (exact)."
        )
    paid = ", ".join(f"{name} gets {both(payoff)}" for name, payoff in zip(names, value))
    return f"{'With best play' if table is None or table.constant_sum else 'In this equilibrium'}, {paid} (exact)."


def _share(share: Fraction) -> str:
    return figure(share) if share.denominator > 9999 else brief(share)


def _mixes(names: list[str], actions: Any, strategies: Any) -> Grid:
    columns = [
        [(name, _share(share), percent(share)) for name, share in zip(side, mix) if share]
        for side, mix in zip(actions, strategies)
    ]
    columns = [
        column if len(column) <= MAX_ROWS else [*column[:MAX_ROWS], (f"and {len(column) - MAX_ROWS} more", "", "")]
        for column in columns
    ]
    rows = [[cell for part in row for cell in part] for row in itertools.zip_longest(*columns, fillvalue=("", "", ""))]
    return Grid([title for name in names for title in (name, "share", "")], rows)


def _equilibria(names: list[str], actions: Any, equilibria: tuple[Equilibrium, ...], groups: Any = None) -> Grid:
    sets = {index: number for number, group in enumerate(groups or (), 1) for index in group}
    shown = sorted(enumerate(equilibria), key=lambda pair: sets.get(pair[0], 0))[: 5 * MAX_ROWS]
    payoffs = iter(decimals([payoff for _, one in shown for payoff in one.payoffs]))
    rows = [
        [
            *([str(sets[index])] if sets else []),
            *(
                mixture({name: share for name, share in zip(side, mix) if share})
                for side, mix in zip(actions, one.strategies)
            ),
            ", ".join(next(payoffs) for _ in one.payoffs),
            f"{one.status}, regret {rounded(one.regret, '.1e')}" if one.regret and not one.intervals else one.status,
        ]
        for index, one in shown
    ]
    return Grid([*(["set"] if sets else []), *names, "payoffs", "status"], rows)


def table_blocks(solution: TableSolution) -> Iterator[Block]:
    if solution.concept in _BY_CONCEPT:
        yield from _BY_CONCEPT[solution.concept](solution)
        yield from _closing(solution, f"Method: {solution.method}.")
        return
    table, first = solution.table, solution.equilibria[0]
    names = side_names(table)
    yield verdict(solution, names, table)
    yield _mixes(names, solution.actions, first.strategies)
    facts = [f"The most that anyone gains by deviating is {rounded(first.regret, '.1e')}."] if first.regret else []
    for name, side, mix in zip(names, solution.actions, first.strategies):
        if unused := [action for action, share in zip(side, mix) if not share]:
            facts.append(f"Not played by {name}: {listed(unused)}.")
    cells = (f"({', '.join(side[action] for side, action in zip(solution.actions, cell))})" for cell in solution.pure)
    facts.append(f"Pure equilibria: {listed(cells, 12) or 'none'}.")
    facts.append(
        "With one action alone: "
        + "; ".join(
            f"{n} maximin {figure(a)}, minimax {figure(b)}"
            for n, a, b in zip(names, solution.maximin, solution.minimax)
        )
        + "."
    )
    if solution.dominance:
        gone = (
            f"{names[one.player]}'s {one.action} (by {mixture(one.by) if len(one.by) < 3 else 'a mix'})"
            for one in solution.dominance
        )
        facts.append(f"Dominated, in order of removal: {listed(gone, 8)}.")
    yield Lines(facts)
    if solution.complete is not None or len(solution.equilibria) > 1:
        found, sets = len(solution.equilibria), len(solution.components or ())
        kind = (
            f"extreme equilibri{'a' if found > 1 else 'um'} in {sets} connected set{'s' if sets > 1 else ''}"
            if sets
            else f"equilibri{'a' if found > 1 else 'um'}"
        )
        whole = "" if sets else ", and there are no others"
        yield Heading(f"{found:,} {kind}{whole if solution.complete else ' (incomplete)'}")
        yield _equilibria(names, solution.actions, solution.equilibria, solution.components)
        if found > 5 * MAX_ROWS:
            yield f"The first {5 * MAX_ROWS} are shown; --json has them all."
    yield from _closing(solution, f"Method: {solution.method}.")


def _correlated_blocks(solution: TableSolution) -> Iterator[Block]:
    assert solution.distribution
    names, cells = side_names(solution.table), sorted(solution.distribution, key=lambda one: -one.share)
    if solution.value:
        paid = ", ".join(f"{name} gets {both(payoff)}" for name, payoff in zip(names, solution.value))
        yield f"In the correlated equilibrium of the greatest total payoff, {paid} (exact)."
    else:
        yield "The greatest total payoff was not found. A Nash equilibrium stands in for it (estimated)."
    yield "A cell is drawn by these shares, and each player is told only their own action:"
    yield Grid(
        [*names, "share", ""], [[*one.actions, _share(one.share), percent(one.share)] for one in cells], MAX_ROWS
    )
    if solution.ranges:
        spans = (f"{name} gets {_range(*ends)}" for name, ends in zip(names, solution.ranges))
        yield f"Over all correlated equilibria, {', '.join(spans)}."


def _range(least: Fraction | None, most: Fraction | None) -> str:
    if most is None:
        return "an unknown amount" if least is None else f"at least {_share(least)}"
    if least is None:
        return f"at most {_share(most)}"
    return _share(most) if least == most else f"{_share(least)} to {_share(most)}"


def _stable_blocks(solution: TableSolution) -> Iterator[Block]:
    found, names = len(solution.equilibria), solution.actions[0]
    if not found:
        yield "No strategy is evolutionarily stable (exact)."
        return
    number = f"{found:,}" if solution.complete else f"At least {found:,}"
    yield f"{number} evolutionarily stable {'strategies' if found > 1 else 'strategy'} (exact)."
    mixes = ((shares(names, one.strategies[0]), one.payoffs[0]) for one in solution.equilibria)
    yield Grid(
        ["the population plays", "and each gets"], [[mixture(mix), _share(paid)] for mix, paid in mixes], MAX_ROWS
    )


def _quantal_blocks(solution: TableSolution) -> Iterator[Block]:
    names, found = side_names(solution.table), solution.equilibria[0]
    lead = (
        "As rationality grows without limit"
        if solution.rationality is None
        else f"At a rationality of {figure(solution.rationality)}"
    )
    amounts = (both(paid) if solution.value else f"about {rounded(paid, '.6g')}" for paid in found.payoffs)
    yield f"{lead}, {', '.join(f'{name} gets {amount}' for name, amount in zip(names, amounts))} ({solution.status})."
    yield _mixes(names, solution.actions, found.strategies)


_BY_CONCEPT = {"correlated": _correlated_blocks, "stable": _stable_blocks, "quantal": _quantal_blocks}


def _closing(result: Any, method: str) -> Iterator[Block]:
    if result.steps:
        yield Heading("Working")
        yield Lines(result.steps)
    yield Lines([*result.notes, method])


def moves_text(moves: int) -> str:
    return "1 move" if moves == 1 else f"{moves:,} moves"


def _is_sampled(solution: GameSolution) -> bool:
    return solution.status == "estimated" and solution.regret is None


def _self_play_facts(solution: GameSolution) -> Iterator[str]:
    if not _is_sampled(solution):
        return
    noise = f" Luck may have moved it by {solution.uncertainty:.2g} (95%)." if solution.uncertainty else ""
    yield f"The estimate is from {solution.samples:,} games.{noise}"
    if solution.trend:
        means = ", ".join(map(roughly, solution.trend))
        yield f"As their training doubled and doubled again, quick versions of these players got {means}."


def _distance_facts(solution: GameSolution) -> Iterator[str]:
    if solution.distance and len(solution.value or ()) == 1:
        ways = solution.shortest_solutions
        tally = {None: "", 1: " It is the only one."}.get(ways, f" There are {count(ways)} that short.")
        yield f"The shortest solution takes {moves_text(solution.distance)}.{tally}"
    elif solution.distance:
        yield f"With fastest play the game ends in {moves_text(solution.distance)}."
    if solution.positions is not None:
        yield f"All {solution.positions:,} positions are solved."


def _each_move(solution: GameSolution, moves: tuple[MoveValue, ...]) -> Iterator[Block]:
    """The mover's best first, and of those the fastest."""

    def rank(one: MoveValue) -> tuple[Any, ...]:
        if not isinstance(mover := solution.turn, int):
            return ()
        if one.value:
            far = math.inf if one.distance is None else one.distance
            return -one.value[mover], far if one.value[mover] == max(one.value) else -far
        sure = one.bounds and one.bounds[mover]
        return math.inf if sure is None or mover > 1 else sure * (2 * mover - 1), 0

    ordered = sorted(moves, key=rank)
    general = any(one.value and (len(one.value) > 2 or len(one.value) == 2 and sum(one.value)) for one in moves)
    columns = {
        "move": lambda one: solution._words.move(one.move),
        "payoffs" if general else f"value to {solution._words.player(0, 'player {}')}": lambda one: _worth(
            one, general
        ),
        "moves left": lambda one: "" if one.distance is None else f"{one.distance:,}",
    }
    yield filled(columns, ordered[: 5 * MAX_ROWS])
    if len(moves) > 5 * MAX_ROWS:
        yield f"The first {5 * MAX_ROWS} are shown; --json has them all."


def _worth(move: MoveValue, general: bool) -> str:
    if move.value:
        return ", ".join(map(figure, move.value)) if general else figure(move.value[0])
    least, most = move.bounds or (None, None)
    if least is None and most is None:
        return "none proved"
    return f"{_outward(least, ROUND_FLOOR)} to {_outward(most, ROUND_CEILING)}"


def _listed(solution: GameSolution, equilibria: tuple[Equilibrium, ...], names: list[str]) -> Iterator[Block]:
    words, are_many = solution._words, len(equilibria) > 1
    grid = _equilibria(names, [list(map(words.move, side)) for side in solution.actions or ()], equilibria)
    if solution.lists_all == "subgame":
        yield Heading(f"{len(equilibria):,} subgame-perfect outcome{'s' * are_many}")
        yield grid
    else:
        yield Heading(f"{len(equilibria):,} {'equilibria' if are_many else 'equilibrium'} of the reduced table")
        yield with_marks(grid, equilibria, words)
    if len(equilibria) > 5 * MAX_ROWS:
        yield f"The first {5 * MAX_ROWS} are shown; --json has them all."


def game_blocks(solution: GameSolution) -> Iterator[Block]:
    players = len(solution.value or solution.payoffs or solution.strategy or solution.actions or (0, 1))
    words, facts = solution._words, []
    names = list(map(words.player, range(players)))
    yield verdict(solution, names)
    if solution.turn is None and solution.status == "exact":
        facts.append("The game is over.")
    is_unproved = solution.seed is not None and solution.regret is None  # as a move can be, beside a proved value
    if solution.best_moves:
        kind = "Best moves" if len(solution.best_moves) > 1 else "Best move"
        kind = "Sampled move" if is_unproved else kind
        mover = words.player(int(solution.turn or 0), "player {}")
        facts.append(f"{kind} for {mover}: {listed(map(words.move, solution.best_moves), 60)}")
    if solution.line and solution.status != "estimated" and not is_unproved:
        rest = f" ... ({len(solution.line):,} moves)" if len(solution.line) > 100 else ""
        facts.append(f"Best line: {words.line(solution.line[:100])}{rest}")
    if solution.grundy is not None:
        facts.append(
            f"The Grundy value is {solution.grundy:,}, so whoever moves {'wins' if solution.grundy else 'loses'}."
        )
    if solution.turn == "chance":
        facts.append("Chance moves first. --moves picks a later position, and --out saves the whole strategy.")
    yield Lines([*_self_play_facts(solution), *facts, *_distance_facts(solution)])
    if solution.moves:
        yield from _each_move(solution, solution.moves)
    if solution.at_distance:
        counts = [[str(distance), f"{found:,}"] for distance, found in enumerate(solution.at_distance)]
        yield Grid(["distance", "positions"], counts[: 2 * MAX_ROWS])
        if len(counts) > 2 * MAX_ROWS:
            yield f"The farthest position is {moves_text(len(counts) - 1)} from the end; --json has every count."
    if solution.strategy:
        movers = [player for player, mix in enumerate(solution.strategy) if mix]
        yield _mixes(
            [names[p] for p in movers],
            [map(words.move, solution.strategy[p]) for p in movers],
            [solution.strategy[p].values() for p in movers],
        )
    yield from decision_blocks(solution)
    if solution.equilibria and solution.lists_all:
        yield from _listed(solution, solution.equilibria, names)
    sampled = (
        f", {solution.samples:,} {'rounds' if solution.seed is None else f'samples with seed {solution.seed}'}"
        if solution.samples
        else ""
    )
    yield from _closing(solution, f"Method: {solution.method}; {solution.nodes:,} nodes{sampled}; {solution.engine}.")


def one_line(solution: GameSolution) -> str:
    """For a file of positions: player 0's value, the status, and any best moves."""
    value = (
        written(solution.value[0])
        if solution.value
        else f"~{solution.estimate:.6g}"
        if solution.estimate is not None
        else "?"
    )
    return "\t".join([value, solution.status, " ".join(solution.best_moves or ())]).rstrip()
