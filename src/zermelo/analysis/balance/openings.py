"""The balance of rules: the first decision's options, the shape of best play, and what each move is worth having."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from zermelo.analysis.balance.best_play import BestPlay
from zermelo.analysis.balance.move_bans import with_bans
from zermelo.analysis.balance.options import table_balance
from zermelo.hidden.reduced_table import table_of
from zermelo.model.errors import InputError, Interrupted, LimitError
from zermelo.model.findings import Balance, Figure, MoveBan, Play
from zermelo.model.limits import CTRL_C, Stop
from zermelo.model.numbers import Number
from zermelo.model.results import Detail, GameSolution, noted
from zermelo.model.rules import BOTH, OVER
from zermelo.model.table import Table
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

PLAY_WIDTH = 1000
MAX_PLANS = 100
_TESTED = 300  # games, at most
_MANY_OPTIONS = "The first decision has too many options, or they were not all solved, so they are not ranked."
_MANY_PLANS = "With hidden information an option is a whole plan, and there are too many plans to rank."


def rules_balance(
    solver: Solver, slack: Number | None, field: Mapping[str, Number] | None, moves: str | Iterable[object]
) -> Balance:
    """Raises `Interrupted` at Ctrl-C, with what was known by then."""
    walk = solver.walk(moves)
    if walk.steps and solver.rules.hidden:
        raise InputError(
            "--moves cannot start a balance midway in a game with hidden information, since the players do not "
            "know where they are."
        )
    try:
        solution = solver.solve(walk, Detail.MOVES)
    except Interrupted as stop:
        raise Interrupted(_with_value(_begun(stop.result), stop.result, solver)) from None
    report = _begun(solution)
    try:
        for fuller in _stages(report, solver, walk, solution, slack, field):
            report = fuller
    except KeyboardInterrupt:
        report = noted(report, f"The report is not complete. {CTRL_C.advice}")
        raise Interrupted(_with_value(report, solution, solver)) from None
    return _with_value(report, solution, solver)


def _begun(solution: GameSolution) -> Balance:
    return Balance(status=solution.status, method=solution.method, notes=solution.notes)


def _stages(
    report: Balance,
    solver: Solver,
    walk: Walk,
    solution: GameSolution,
    slack: Number | None,
    field: Mapping[str, Number] | None,
) -> Iterator[Balance]:
    """The report, ever fuller."""
    if solution.status == "estimated" and solution.regret is None:
        yield _by_playtest(report, solver, walk, solution)
        return
    report = with_opening(report, solver, walk, solution, slack, field)
    yield report
    best_play = BestPlay(solver, replace(solver.limits.afresh(), budget=None), PLAY_WIDTH)
    play = best_play.followed(walk)
    if isinstance(play, Stop):
        report = noted(report, f"Best play was not followed to its end. {play.advice}")
    else:
        report = replace(report, play=play)
    yield report
    yield from with_bans(report, walk, solution, best_play.met, solver.limits.afresh())


def _with_value(report: Balance, solution: GameSolution, solver: Solver) -> Balance:
    seed = solver.limits.seed if report.play and report.play.status != "exact" else solution.seed
    return replace(
        report,
        value=solution.value,
        bounds=solution.bounds,
        estimate=solution.estimate,
        edge=edge(solution),
        seed=seed,
        regret=solution.regret,
        alone=solution.alone or solver.rules.players == 1,
    )


def _by_playtest(report: Balance, solver: Solver, walk: Walk, solution: GameSolution) -> Balance:
    from zermelo.analysis.playtest.trial import Trial

    if solver.workspace.champion is None:
        return noted(report, "There was too little time to learn the game, and so to playtest it.")
    games = min(solution.samples or _TESTED, _TESTED)
    tested = Trial(solver, walk, ["learnt"], games, solver.limits.threads, None).run()
    length = tested.lengths.mean if tested.lengths and not tested.endless else math.inf
    play = Play("estimated", length, (tested.seats[0].draws + tested.endless) / tested.games, None)
    bans = tuple(
        MoveBan(one.seat, one.move, "estimated", one.ban.loss, one.ban.interval) for one in tested.moves if one.ban
    )
    note = (
        f"The game is too big to solve, so play and bans are from {tested.games:,} games between learnt players, and "
        "the first options are not ranked. `zermelo playtest` tells more."
    )
    return replace(report, play=play, move_bans=bans, notes=tuple(dict.fromkeys((*report.notes, note, *tested.notes))))


def edge(solution: GameSolution) -> Figure | None:
    """How much more player 0 gets than the players' mean; in a zero-sum game, the value."""
    if solution.value is None:
        return solution.estimate
    first = solution.value[0]
    return first - sum(solution.value) / len(solution.value) if len(solution.value) > 1 else first


def with_opening(
    report: Balance,
    solver: Solver,
    walk: Walk,
    solution: GameSolution,
    slack: Number | None = None,
    field: Mapping[str, Number] | None = None,
    with_levers: bool = True,
) -> Balance:
    try:
        table, notes = _opening(solver, walk)
    except LimitError:
        table, notes = None, (_MANY_PLANS if solver.rules.hidden else _MANY_OPTIONS,)
    if table is None:
        if slack is not None or field is not None:
            raise InputError(f"--slack and --field need a table of first options. {notes[0]}")
        return noted(report, *notes)
    options = table_balance(table, slack, field, solver.limits.afresh(), with_levers and min(table.shape) > 1)
    sides = tuple(
        replace(side, actions=()) if names == ("-",) else side for side, names in zip(options.players, table.actions)
    )
    return replace(
        options, status=report.status, method=report.method, notes=report.notes + notes + options.notes, players=sides
    )


def _opening(solver: Solver, walk: Walk) -> tuple[Table | None, tuple[str, ...]]:
    """The first decision as a table of what each option is worth."""
    rules = solver.rules
    if rules.players > 2:
        return None, ("Options are ranked for games of one or two players.",)
    if rules.hidden:
        table = table_of(solver.tree())
        if max(table.shape) > MAX_PLANS:
            raise LimitError
        return table, ("An option here is a whole plan: a move for each thing that the player may have seen.",)
    return _open_decision(solver, walk)


def _open_decision(solver: Solver, walk: Walk) -> tuple[Table | None, tuple[str, ...]]:
    """With nothing hidden, each cell is the value of the position after its move."""
    rules = solver.rules
    with walk:
        moves = rules.moves(walk.state)
        turn = rules.turn(walk.state) if moves else OVER
        menus = rules.menus(walk.state) if turn == BOTH else [moves if player == turn else [None] for player in (0, 1)]
        names = [[*map(rules.pick_label, menu)] for menu in (*menus, [None])[:2]]
    if turn < 0 and turn != BOTH:
        return None, ("The game does not start with a decision. --moves picks a position whose options to rank.",)

    results = []
    for move in moves:
        results.append(solver.solve(walk.retrace([move]), Detail.VALUE))
        if results[-1].status == "estimated":
            raise LimitError

    worths = [result.value or (Fraction(result.estimate or 0).limit_denominator(10**9),) for result in results]
    cells = np.array([(worth[0], worth[1] if len(worth) > 1 else -worth[0]) for worth in worths], object)
    grids = [grid.reshape(*map(len, names)) for grid in cells.T]
    if turn != BOTH:  # only the mover's payoffs bear on the choice
        grids = [-grids[1] if turn else grids[0]]
    if any(result.value is None for result in results):
        return Table(*grids, actions=names), ("The options are ranked by the middles of their bounds, to nine digits.",)
    return Table(*grids, actions=names), ()
