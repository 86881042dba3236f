"""The plan's steps that prove one position by alpha-beta."""

from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.model.outcomes import Outcome
from zermelo.model.policy import Policy
from zermelo.model.results import Detail, EngineName, GameSolution
from zermelo.solving.searched import SearchedAnswers
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.search.prover import Halt


def prove(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.search.prover import Obstacle, Prover

    workspace, limits, proof = task.workspace, task.share(), task.proof
    may_give_way = not (task.traits.revisits or limits.budget)

    def work(program: "Program") -> "Halt":
        if workspace.prover is None or workspace.prover.program is not program:
            workspace.prover = Prover(program, limits, workspace.engine.score_range)
        return workspace.prover.prove(task.walk, limits, proof, task.detail, may_give_way)

    halt = workspace.engine.run(task.walk, work)
    # On a loop, a move can keep the value and get nowhere. Only a listing can tell which one makes progress.
    can_lose_by_stalling = proof.least or workspace.rules.stepped
    if halt is None and can_lose_by_stalling and len(proof.best_moves) > 1 and workspace.engine.loops:
        halt = Obstacle.LOOP
    if halt is None:
        return proved(task, ())

    workspace.prover = None  # its table makes room for the next method
    if not isinstance(halt, Obstacle):
        return Outcome(stop=halt)
    if halt is Obstacle.REVISITS:
        return Outcome(traits=replace(task.traits, revisits=True))
    loops, chance, simultaneous = halt is Obstacle.LOOP, halt is Obstacle.CHANCE, halt is Obstacle.TOGETHER
    return Outcome(traits=replace(task.traits, loops=loops, chance=chance, simultaneous=simultaneous))


def proved_so_far(task: RulesTask) -> Outcome[GameSolution]:
    assert task.stop
    if not (task.proof.exact and task.proof.best_moves):
        return Outcome()
    if not task.proof.all_moves_tried:
        missing = "there may be more best moves, and no best line was found"
    elif task.traits.loops:
        missing = "positions repeat, and it is not proved which of the best moves makes progress"
    else:
        missing = "no best line was found"
    return proved(task, (f"The value is proved, but {missing}. {task.stop.advice}",))


def proved(task: RulesTask, notes: tuple[str, ...], engine: EngineName | None = None) -> Outcome[GameSolution]:
    """`engine` is for a method that does not use the workspace's."""
    proof, rules = task.proof, task.workspace.rules
    assert proof.least is not None
    with task.walk:
        best = None if task.detail is Detail.VALUE else tuple(map(rules.label, proof.best_moves))
    answers = SearchedAnswers(task.workspace.frozen_rules, task.limits, task.walk.state, proof.least, best or ())
    solution = GameSolution(
        status="exact",
        method=task.method.value,
        notes=notes if engine else notes + task.workspace.engine.notes,
        value=(proof.least, -proof.least)[: rules.players],
        best_moves=best,
        line=None if proof.line is None else tuple(proof.line),
        engine=engine or task.workspace.engine.name,
        policy=Policy(answers),
    )
    return Outcome(solution, answers=answers)
