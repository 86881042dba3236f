"""`--all` for rules: the usual answer, with the equilibria of the game's reduced table added."""

from collections.abc import Callable
from dataclasses import replace

from zermelo.hidden.reduced_table import reduced_table
from zermelo.hidden.sequence_form import sequence_form
from zermelo.model.limits import Exhausted, Stop, attempted
from zermelo.model.outcomes import Outcome
from zermelo.model.results import GameSolution
from zermelo.solving.by_tree import EMPTY_THREATS
from zermelo.solving.solver import Solver
from zermelo.solving.table_solver import UNFINISHED, table_outcome


def solve_and_list(solver: Solver, solved: Callable[[], GameSolution], steps: bool) -> GameSolution:
    limits = solver.limits.afresh()
    # First, so that a game that is too large for a table is refused before it is solved.
    form = attempted(sequence_form, solver.walk(), limits.part(0.5))
    if isinstance(form, Stop):
        raise Exhausted(form, "--all needs the game's whole tree.")
    table, _ = reduced_table(form)

    with limits.ctrl_c:
        solution = solved()
        rest = replace(limits.afresh(), seconds=limits.seconds and max(limits.left(), limits.seconds / 10))
        listing = table_outcome(table, rest, every=True, steps=steps)
        if listed := listing.solution:
            solution = replace(
                solution,
                notes=tuple(dict.fromkeys((*solution.notes, *listed.notes, EMPTY_THREATS))),
                actions=listed.actions,
                equilibria=listed.equilibria,
                steps=listed.steps if solution.equilibria else solution.steps + listed.steps,
                lists_all=True,
            )
        elif listing.stop:
            solution = replace(solution, notes=(*solution.notes, f"{UNFINISHED} {listing.stop.advice}"))
        return solver.delivered(Outcome(solution, listing.stop))
