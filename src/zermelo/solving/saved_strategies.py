"""A strategy for hidden information as the header and arrays of a file, and such a file as answers again."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.engine.signature import Signature
from zermelo.hidden.atlas import Atlas, Histories, Witnesses
from zermelo.hidden.sights import SightAnswers
from zermelo.hidden.strategy import Strategy
from zermelo.hidden.tree import Decisions
from zermelo.model.limits import AT_THE_GAP, Limits
from zermelo.model.outcomes import Outcome, Traits
from zermelo.model.results import GameSolution
from zermelo.model.walk import Walk
from zermelo.solving.by_tree import UNVOUCHED
from zermelo.solving.same_rules import File, identity, require_same_play, require_same_rules
from zermelo.solving.sample_games import digest_of_labels
from zermelo.solving.solver import Solver

_OLD_GAP = "It was saved at the gap that was asked for then. For closer bounds, solve it again."
_PLAIN = ("status", "method", "estimate", "nodes", "engine", "samples", "concept")
_FRACTIONS = ("value", "bounds", "payoffs")
_PARTS = {
    "decisions": ("players", "parents", "firsts", "offers"),
    "histories": ("parents", "witnesses", "decisions"),
    "witnesses": ("parents", "places", "moves"),
}


def contents(outcome: Outcome[GameSolution], signature: Signature) -> tuple[dict[str, Any], dict[str, Any]]:
    answers = outcome.answers
    assert outcome.traits and isinstance(answers, SightAnswers) and isinstance(answers.choices, Strategy)
    strategy, atlas = answers.choices, answers.choices.atlas
    header = {
        **identity(answers.rules, signature),
        "play": digest_of_labels(Walk(answers.rules)),
        "solution": {name: getattr(answers.whole, name) for name in (*_PLAIN, *_FRACTIONS, "regret", "notes")},
        "constant_sum": outcome.traits.constant_sum,
        "offers": strategy.decisions.labels,
        "labels": atlas.witnesses.labels,
        "fractions": strategy.fractions,
        "has_beliefs": strategy.has_beliefs,
        "likeliest": strategy.likeliest,
    }
    parts = {"decisions": strategy.decisions, "histories": atlas.histories, "witnesses": atlas.witnesses}
    arrays = {f"{part}.{name}": getattr(parts[part], name) for part, names in _PARTS.items() for name in names}
    arrays = {name: np.diff(array, prepend=0) for name, array in arrays.items()}  # most of them count up
    arrays["amounts"] = strategy.amounts
    if strategy.fractions:
        arrays["orders"] = strategy.orders
    return header, arrays


def reopen(file: File, solver: Solver) -> None:
    rules, header = solver.workspace.frozen_rules, file.header
    notes = require_same_rules(file, rules, Signature(rules.game))
    require_same_play(file, digest_of_labels(Walk(rules)))

    arrays = file.arrays()
    decisions, histories, witnesses = (
        {name: np.cumsum(arrays.pop(f"{part}.{name}"), dtype=np.int32) for name in names}
        for part, names in _PARTS.items()
    )
    strategy = Strategy(
        Decisions(**decisions, labels=list(map(tuple, header["offers"]))),
        Atlas(rules, Histories(**histories), Witnesses(**witnesses, labels=header["labels"])),
        arrays["amounts"],
        header["fractions"] and file.fractions(header["fractions"]),
        arrays.get("orders"),
        header["has_beliefs"],
        header["likeliest"] and tuple(map(tuple, header["likeliest"])),
    )
    saved = header["solution"]
    numbers: dict[str, Any] = {name: saved[name] and tuple(file.fractions(saved[name])) for name in _FRACTIONS}
    regret: Fraction = file.fractions([saved["regret"]])[0]
    whole = GameSolution(**{name: saved[name] for name in _PLAIN}, **numbers, regret=regret)
    whole = replace(whole, notes=(*notes, *_notes_now(saved["notes"], whole, solver.limits)))
    traits = Traits(rules.players, scored=rules.scored, hidden=True, constant_sum=header["constant_sum"])
    solver.answer_from(SightAnswers(rules, whole, strategy), traits)


def _notes_now(saved: list[str], whole: GameSolution, limits: Limits) -> list[str]:
    """More may be asked now than was asked when the file was saved."""
    notes = [_OLD_GAP if note == AT_THE_GAP.advice else note for note in saved]
    if limits.refined and whole.concept != "sequential" and not any(UNVOUCHED in note for note in notes):
        notes.append(UNVOUCHED)
    return notes
