"""The plan's steps for hidden information. They start from the start: players do not know where they are later."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import AT_THE_GAP, CTRL_C, Cause, Stop
from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Outcome
from zermelo.model.policy import Choice
from zermelo.model.results import Equilibrium, GameSolution, Mix, noted
from zermelo.model.walk import Walk
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.hidden.assessment import Profile
    from zermelo.hidden.strategy import Strategy
    from zermelo.hidden.tree import Tree
    from zermelo.sampling.players import Decider

LISTED_WHOLE = 5000  # nodes; up to here, `beliefs` has every decision
_QUICK = 500  # sequences; up to here, an exact answer comes as soon as any gap is reached
_MEASURED = 1_000_000  # nodes; up to here, the regret of rounded play is measured exactly
_TOO_LARGE = Stop(Cause.SIZE, "The tree is too large for an exact method in this memory. Raise it with --memory.")
UNVOUCHED = "Moves off the path are not vouched for."
NO_WORKING = "With --all, --steps shows the working of a small tree's reduced table."
_NEARLY = "An equilibrium of three or more players can be irrational, so this one is rounded."


def unfold(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.hidden.unfolding import unfolded

    workspace = task.workspace
    tree = workspace.tree or unfolded(Walk(workspace.rules), lambda: workspace.engine, task.share(0.65), task.proof)
    workspace.tree = tree
    tree.atlas.rules = workspace.frozen_rules
    task.proof.nodes = tree.size
    return Outcome(traits=replace(task.traits, listed=True, constant_sum=tree.total is not None))


def to_the_gap(task: RulesTask) -> Outcome[GameSolution]:
    return regret(task) if task.limits.gap and _tree(task).decisions.sequences > _QUICK else Outcome()


def exactly(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.hidden.equilibrium import Equilibrator, fits
    from zermelo.hidden.strategy import Strategy

    tree, limits = _tree(task), task.limits
    if not fits(tree, limits):
        return Outcome(stop=_TOO_LARGE)
    found = Equilibrator(tree, limits.refined, task.share(0.8)).solved()
    notes = [_NEARLY] if found.regret else []
    if not found.is_sequential and limits.refined:
        notes.append(f"{UNVOUCHED} {found.unrefined.advice}" if found.unrefined else UNVOUCHED)
    if found.unproved:
        notes.append(f"This equilibrium is not proved to be the best one. {found.unproved.advice}")
    task.method = found.method
    whole = replace(
        _graded(task, found.payoffs, found.regret),
        notes=tuple(notes),
        concept="sequential" if found.is_sequential else "subgame",
    )
    strategy = Strategy.exact(tree, found.profile, found.is_sequential)
    outcome = _by_strategy(task, _with_table(task, whole, found.profile), strategy)
    return outcome._replace(stop=CTRL_C) if found.unrefined is CTRL_C else outcome


def _graded(task: RulesTask, payoffs: Mix, regret: Fraction) -> GameSolution:
    """From exact payoffs and regret."""
    solution = GameSolution(status="exact", method=task.method.value, value=payoffs, regret=regret)
    return replace(_near(task, solution, payoffs, regret), payoffs=payoffs) if regret else solution


def _near(task: RulesTask, solution: GameSolution, payoffs: Mix, regret: Fraction) -> GameSolution:
    paid = [ending.payoffs[0] for ending in _tree(task).endings]
    return replace(
        solution,
        status="estimated",
        value=None,
        bounds=(Fraction(min(paid)), Fraction(max(paid))),
        estimate=approximate(payoffs[0]),
        regret=regret,
    )


def _with_table(task: RulesTask, whole: GameSolution, profile: "Profile") -> GameSolution:
    """A small game that is not constant-sum also gives its play as a mix of whole plans."""
    from zermelo.hidden.reduced_table import Reduced, has_a_table
    from zermelo.hidden.sequence_form import SequenceForm, decisions_of, whole_form

    tree = _tree(task)
    if tree.total is not None or not has_a_table(form := SequenceForm(tree.players, decisions_of(tree))):
        return noted(whole, NO_WORKING) if task.steps else whole

    reduced = Reduced(whole_form(tree) if task.steps else form)
    labels = tree.decisions.sequence_labels(tree.players)
    payoffs = whole.value or whole.payoffs or ()
    if len(payoffs) == 1:
        payoffs = (*payoffs, -payoffs[0])
    headline = Equilibrium(reduced.mixes(profile), payoffs, whole.regret or Fraction(0), whole.status)
    if task.steps:
        from zermelo.tables.equilibria import solution_of
        from zermelo.tables.profiles import pure_equilibria
        from zermelo.tables.working import working

        table = reduced.table(labels)
        of_the_table = solution_of(table, pure_equilibria(table), task.method, [headline])
        whole = replace(whole, steps=tuple(working(table, of_the_table)))
    return replace(whole, actions=reduced.names(labels), equilibria=(headline,))


def regret(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.hidden.cfr import minimize_regret
    from zermelo.hidden.strategy import Strategy

    tree = _tree(task)
    found, stop = minimize_regret(tree, task.limits.hurried() if task.stop is CTRL_C else task.limits)
    whole = GameSolution(status="bounded", method=task.method.value, regret=found.regret)
    if tree.total is not None:
        least, most = tree.total - found.ceilings[1], found.ceilings[0]
        whole = replace(whole, bounds=(least, most), estimate=approximate((least + most) / 2))
    elif tree.size <= _MEASURED and CTRL_C not in (stop, task.stop):
        whole = _graded(task, *_measured(tree, found.shares.tolist()))
    else:
        whole = _near(task, whole, found.payoffs, found.regret)

    why = CTRL_C if stop is CTRL_C else task.stop or stop
    notes = [(why or AT_THE_GAP).advice]
    if task.limits.refined:
        notes.append(UNVOUCHED)
    if tree.paid_alike and tree.players > 1:
        notes.append("This play is not proved to be the best for the team.")
    whole = replace(whole, notes=tuple(notes), concept="nash", samples=found.rounds)
    return _by_strategy(task, whole, Strategy(tree.decisions, tree.atlas, found.shares))._replace(stop=why)


def _measured(tree: "Tree", shares: list[int]) -> tuple[Mix, Fraction]:
    from zermelo.graph.valuation import fraction
    from zermelo.hidden.assessment import judged, profile_of
    from zermelo.hidden.sequence_form import whole_form

    form = whole_form(tree)
    verdict = judged(form, profile_of(form, shares))
    return tuple(map(fraction, verdict.earned[1:])), fraction(verdict.regret)


def _by_strategy(task: RulesTask, whole: GameSolution, strategy: "Strategy") -> Outcome[GameSolution]:
    tree = _tree(task)
    if tree.size > LISTED_WHOLE:
        from zermelo.hidden.reach import likeliest

        strategy.likeliest = likeliest(tree, strategy.weights())
    return by_sight(task, whole, strategy)


def by_sight(
    task: RulesTask, whole: GameSolution, choices: Mapping[Any, Choice], learnt: "Decider | None" = None
) -> Outcome[GameSolution]:
    from zermelo.hidden.sights import SightAnswers

    whole = replace(whole, nodes=task.proof.nodes, concept="nash" if whole.regret is None else whole.concept)
    if task.workspace.has_engine:
        whole = replace(whole, engine=task.workspace.engine.name, notes=whole.notes + task.workspace.engine.notes)
    answers = SightAnswers(task.workspace.frozen_rules, whole, choices, learnt)
    return Outcome(answers.at(task.walk, task.detail), answers=answers)


def _tree(task: RulesTask) -> "Tree":
    assert task.workspace.tree
    return task.workspace.tree
