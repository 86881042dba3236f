"""`--all` for rules: the usual answer, with its reduced table's equilibria, or its subgame-perfect outcomes."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from zermelo.graph.valuation import fraction
from zermelo.hidden.beliefs import beliefs_of
from zermelo.hidden.marking import Marker, Marks
from zermelo.hidden.perfect_outcomes import MAX_OUTCOMES, Paths, PerfectOutcomes
from zermelo.hidden.reduced_table import Reduced, plan_name, reduced_of
from zermelo.hidden.strategy import Strategy
from zermelo.hidden.tree import Tree
from zermelo.model.errors import LimitError
from zermelo.model.limits import CTRL_C, OUT_OF_MEMORY, Exhausted, Limits, Stop, attempted
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Equilibrium, GameSolution
from zermelo.solving.by_tree import LISTED_WHOLE, NO_WORKING
from zermelo.solving.solver import Solver
from zermelo.solving.table_solver import UNFINISHED, table_outcome

_WITH_BELIEFS = 50_000  # nodes, over all the equilibria
_EMPTY_THREATS = "An equilibrium that is not sequential rests on a threat that nobody would carry out."
_UNDECIDED = "With three or more players, a mark that is not given was neither proved nor refuted."
_MIXES_TOO = "A player who is indifferent may also mix the moves, which gives outcomes that are not listed."
_ONLY_PURE = "Where three or more players meet in a subgame, only its pure equilibria are followed."
_NONE = "That gives no outcome to list, though the answer above is one."
_CUT = f"The list is incomplete: at most {MAX_OUTCOMES:,} outcomes of a subgame are followed."
_NONE_SEQUENTIAL = "None of these is sequential. The answer above is, and mixes its moves as none of them does."
_NEEDS_THE_TREE = "--all needs the game's whole tree."
_TRY_OUTCOMES = "--concept subgame lists the subgame-perfect outcomes without it."


def solve_and_list(solver: Solver, solved: Callable[[], GameSolution], steps: bool, outcomes: bool) -> GameSolution:
    limits = solver.limits.afresh()
    # First, so that a game that is too large is refused before it is solved.
    tree = attempted(solver.tree, limits.part(0.5))
    if isinstance(tree, Stop):
        raise Exhausted(tree, _NEEDS_THE_TREE)
    if outcomes and tree.nodes is None:
        raise Exhausted(OUT_OF_MEMORY, _NEEDS_THE_TREE)
    try:
        reduced = None if outcomes else reduced_of(tree)
    except LimitError as limit:
        raise LimitError(f"{limit} {_TRY_OUTCOMES}") from None

    with limits.ctrl_c:
        solution = solved()
        rest = limits.rest(limits.seconds / 10)
        if reduced:
            return solver.delivered(_with_equilibria(solution, tree, reduced, rest, steps))
        return solver.delivered(_with_outcomes(solution, tree, rest))


def _noted_once(solution: GameSolution, *notes: str) -> GameSolution:
    return replace(solution, notes=tuple(dict.fromkeys((*solution.notes, *notes))))


def _with_equilibria(
    solution: GameSolution, tree: Tree, reduced: Reduced, limits: Limits, steps: bool
) -> Outcome[GameSolution]:
    table = reduced.table(tree.decisions.sequence_labels(tree.players))
    listed, stop, *_ = table_outcome(table, limits, every=True, steps=steps)
    if not listed:
        return Outcome(_noted_once(solution, f"{UNFINISHED} {stop.advice}") if stop else solution, stop)

    marker = Marker(tree, reduced.form, limits.rest(limits.seconds / 10))
    equilibria, notes = list(listed.equilibria), list(listed.notes)
    for place, one in enumerate(equilibria):
        marks = stop if stop is CTRL_C else _marks(marker, reduced, one)
        if isinstance(marks, Stop):
            notes.append(f"Only {place:,} equilibria were marked. {marks.advice}")
            stop = stop or marks
            break
        if marks.sequential is False:
            notes.append(_EMPTY_THREATS)
        if None in (marks.subgame_perfect, marks.sequential):
            notes.append(_UNDECIDED)
        equilibria[place] = replace(one, subgame_perfect=marks.subgame_perfect, sequential=marks.sequential)
        if marks.supported and place * tree.size < _WITH_BELIEFS and tree.size <= LISTED_WHOLE:
            beliefs = beliefs_of(Strategy.exact(tree, marks.supported, True), ())
            equilibria[place] = replace(equilibria[place], beliefs=beliefs)
    if solution.concept == "sequential" and all(one.sequential is False for one in equilibria):
        notes.append(_NONE_SEQUENTIAL)

    solution = replace(solution, notes=tuple(note for note in solution.notes if note != NO_WORKING))
    solution = replace(
        _noted_once(solution, *notes),
        actions=listed.actions,
        equilibria=tuple(equilibria),
        steps=listed.steps if solution.equilibria else solution.steps + listed.steps,
        lists_all="nash",
    )
    return Outcome(solution, stop)


def _marks(marker: Marker, reduced: Reduced, equilibrium: Equilibrium) -> Marks | Stop:
    return Marks() if equilibrium.regret else attempted(marker.marks, reduced.profile(equilibrium.strategies))


def _with_outcomes(solution: GameSolution, tree: Tree, limits: Limits) -> Outcome[GameSolution]:
    """An outcome's strategies are mixes of plans that have only the moves on its path."""
    outcomes = PerfectOutcomes(tree, limits)
    courses = attempted(outcomes.listed)
    if isinstance(courses, Stop):
        return Outcome(_noted_once(solution, f"The outcomes were not listed. {courses.advice}"), courses)

    follower, labels = Paths(tree), tree.decisions.sequence_labels(tree.players)
    paths = list(map(follower.followed, courses))
    mixes = [follower.as_mixes(shares) for shares, _ in paths]
    plans = [list({plan: None for mix in mixes for plan in mix[player]}) for player in range(tree.players)]
    equilibria = tuple(
        Equilibrium(
            tuple(tuple(own.get(plan, Fraction(0)) for plan in side) for own, side in zip(mix, plans)),
            tuple(map(fraction, course.earned[1:])),
            subgame_perfect=True,
            line=tuple(labels[move] for move in shares) if is_certain else None,
        )
        for course, mix, (shares, is_certain) in zip(courses, mixes, paths)
    )
    caveats = {
        _MIXES_TOO: len(courses) > 1,
        _ONLY_PURE: outcomes.is_only_pure,
        _NONE: not courses,
        _CUT: outcomes.is_cut,
    }
    notes = [caveat for caveat, applies in caveats.items() if applies]
    actions = tuple(tuple(plan_name(plan, labels) for plan in side) for side in plans)
    return Outcome(replace(_noted_once(solution, *notes), actions=actions, equilibria=equilibria, lists_all="subgame"))
