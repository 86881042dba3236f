"""`solve` for rules: the plan's answer, with what `--whole`, `--each` and `--fastest` add to it."""

import contextlib
from dataclasses import dataclass
from fractions import Fraction

from zermelo.model.errors import InputError, Interrupted
from zermelo.model.limits import OUT_OF_MEMORY, Cause, Exhausted, amended
from zermelo.model.outcomes import Outcome
from zermelo.model.policy import Answers, fastest_line
from zermelo.model.results import Detail, GameSolution, MoveValue, noted
from zermelo.model.walk import Walk
from zermelo.solving.by_tree import LISTED_WHOLE
from zermelo.solving.delivery import delivered
from zermelo.solving.endings import fastest_play, listed_if_small, shortest_count
from zermelo.solving.solver import Solver

_NO_DISTANCE = "The distance to the end was not found within the limits, so these are all the best moves."
_ENDLESS = "With best play the game never ends, so these are all the best moves."
_WITHOUT_TOTALS = "States that differ only in a running total count as one position."
_LUCK = "With chance or simultaneous turns there is no one distance to the end, so these are all the best moves."


@dataclass(frozen=True)
class Question:
    detail: Detail = Detail.LINE
    steps: bool = False
    each: bool = False
    fastest: bool = False
    whole: bool = False


def answer(solver: Solver, walk: Walk, question: Question) -> Outcome[GameSolution]:
    rules = solver.rules
    if rules.hidden and (question.each or question.fastest):
        raise InputError(
            f"{rules.name} has hidden information, so a position has no value or distance of its own for --each or "
            "--fastest to give."
        )
    with solver.limits.ctrl_c:
        if question.whole:
            outcome = solver.entire(walk, question.detail, question.steps)
            solution = delivered(outcome, solver.limits, _unfinished(solver, outcome))
        else:
            outcome = solver.outcome(walk, question.detail, question.steps)
            solution = solver.delivered(outcome)
        if rules.hidden:
            return outcome
        try:
            return outcome._replace(solution=_extended(solver, walk, question, solution, outcome))
        except KeyboardInterrupt:
            raise Interrupted(solution) from None


def _unfinished(solver: Solver, outcome: Outcome[GameSolution]) -> str:
    has_the_count = outcome.stop and outcome.stop.cause is Cause.MEMORY and outcome.stop is not OUT_OF_MEMORY
    if has_the_count:
        return f"{solver.rules.name} was not solved whole."
    return f"{solver.rules.name} was not solved whole, after {outcome.nodes:,} nodes."


def _extended(
    solver: Solver, walk: Walk, question: Question, solution: GameSolution, outcome: Outcome[GameSolution]
) -> GameSolution:
    answers, traits = outcome.answers, outcome.traits or solver.traits
    if solution.status == "exact" and not outcome.stop:
        solution = amended(solution, regret=Fraction(0))

    lucky = traits.chance or traits.simultaneous
    has_line = question.detail is Detail.LINE
    may_be_puzzle = not lucky and solution.status == "exact" and has_line
    is_searched = answers is not None and answers.positions is None and not lucky and not outcome.stop

    if is_searched and (question.each or (may_be_puzzle and _seems_alone(solver))) and not question.fastest:
        answers = listed_if_small(solver, walk) or answers
    if question.fastest and lucky:
        solution = noted(solution, _LUCK)
    elif question.fastest:
        solution = _fastest(solver, walk, solution, answers)
        answers = solver.known or answers
    elif answers and answers.positions and (has_line or question.each):
        solution = answers.with_distance(walk, solution)
    if solution.turn is None:
        solution = amended(solution, distance=0)

    if question.each:
        solution = amended(solution, moves=_each(solver, walk, answers))
    if may_be_puzzle and answers and answers.positions and answers.alone and solution.distance is not None:
        count = shortest_count(answers, walk, solution.distance, solver.limits.afresh().part(0.1))
        solution = amended(solution, shortest_solutions=count)
    if solver.rules.from_data and has_line and answers and not traits.simultaneous:
        solution = _with_decisions(solution, answers, walk)
    if question.whole and answers:
        solution = _with_counts(solution, answers)
    return solution


def _with_counts(solution: GameSolution, answers: Answers) -> GameSolution:
    counts = answers.distance_counts() if answers.alone else None
    solution = amended(solution, positions=answers.positions, at_distance=counts and tuple(counts))
    return noted(solution, _WITHOUT_TOTALS) if answers.whole_states else solution


def _with_decisions(solution: GameSolution, answers: Answers, walk: Walk) -> GameSolution:
    from zermelo.hidden.beliefs import in_the_open

    is_small = answers.positions and answers.positions <= LISTED_WHOLE
    return amended(solution, beliefs=in_the_open(answers, walk)) if is_small else solution


def _seems_alone(solver: Solver) -> bool:
    """A puzzle is often written with no word of how many play it."""
    return solver.rules.players == 1 or (not solver.traits.impartial and solver.workspace.engine.seems_alone)


def _fastest(solver: Solver, walk: Walk, solution: GameSolution, answers: Answers | None) -> GameSolution:
    with contextlib.suppress(Exhausted):
        distance, fastest = fastest_play(solver, walk, answers, insist=True) if answers else (None, None)
        if fastest and distance is None and not solution.notes:
            return amended(solution, notes=(_ENDLESS,))
        if fastest and not distance:
            return amended(solution, distance=distance)
        if fastest and distance:
            with walk:
                best = tuple(map(walk.rules.label, fastest(walk, distance)))
            line = solution.line and fastest_line(fastest, walk, distance)
            return amended(solution, distance=distance, best_moves=solution.best_moves and best, line=line)
    return noted(solution, _NO_DISTANCE)


def _each(solver: Solver, walk: Walk, answers: Answers | None) -> tuple[MoveValue, ...]:
    """A position that the answers lack is searched, with its share of the time that is left."""
    if answers and (answers.positions or answers.at(walk, Detail.VALUE)):
        return answers.moves(walk)
    with walk:
        moves = walk.rules.possible(walk.state)
        labels = [walk.rules.label_at(walk.state, move) for move in moves]

    clock = solver.limits.afresh().part(1 if answers else 0.1)
    found = []
    for done, (label, move) in enumerate(zip(labels, moves)):
        is_last = done == len(moves) - 1
        own = clock.rest().part(1 if is_last else 0.5)
        child = walk.after(move)
        after = solver.attempt(child, Detail.VALUE, own).solution
        if after is None:
            found.append(MoveValue(label, None, (None, None), None))
        else:
            distance = solver.known.distance(child.state) if solver.known else None
            found.append(MoveValue(label, after.value, after.bounds, 0 if after.turn is None else distance))
    return tuple(found)
