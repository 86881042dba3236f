"""One question put to the plan, with what the methods have built up for it so far."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import Limits, Stop, amended
from zermelo.model.outcomes import Method, Proof, Traits
from zermelo.model.results import Detail
from zermelo.model.rules import Rules
from zermelo.model.table import Table
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.engine.picking import Engine
    from zermelo.graph.ledger import LedgerAnswers
    from zermelo.graph.positions import Graph
    from zermelo.graph.stochastic_loops import Bounded
    from zermelo.graph.strong_components import Order
    from zermelo.hidden.tree import Tree
    from zermelo.sampling.players import Champion
    from zermelo.search.prover import Prover
    from zermelo.search.short_wins import ShortWin
    from zermelo.solving.by_grundy import PartValues
    from zermelo.solving.lookout import Lookout

EXACT_SHARE = 0.9  # of the time; the rest is for sampling


@dataclass(kw_only=True)
class Task:
    limits: Limits
    traits: Traits
    stop: Stop | None = None  # why the last method that stopped did
    method: Method = Method.LISTING  # the one that is running
    proof: Proof = field(default_factory=Proof)


@dataclass(kw_only=True)
class TableTask(Task):
    table: Table
    pure: Any  # the cells of the pure equilibria
    one_suffices: bool


class Workspace:
    """What carries over from one position of a game to the next."""

    def __init__(self, rules: Rules, limits: Limits) -> None:
        self.rules, self.limits = rules, limits
        self.prover: Prover | None = None
        self.parts: PartValues | None = None
        self.tree: Tree | None = None
        self.sparring = False  # whether one game is being played, for all of which the first champion will do
        self.champion: Champion | None = None  # from the last position that was past the limits

    @cached_property
    def engine(self) -> "Engine":
        from zermelo.engine.picking import Engine

        return Engine(self.rules, self.limits.varying, 0 if self.limits.budget else self.limits.seconds)

    @property
    def has_engine(self) -> bool:
        return "engine" in vars(self)

    @cached_property
    def frozen_rules(self) -> Rules:
        """For answers, which outlive the solve."""
        return self.rules.frozen()


@dataclass(kw_only=True)
class RulesTask(Task):
    workspace: Workspace
    walk: Walk
    detail: Detail
    steps: bool
    sampling: bool  # whether time is to be kept back for it
    whole: bool = False  # whether every position's value has to be kept
    graph: "Graph | None" = None
    order: "Order | None" = None
    bounded: "Bounded | None" = None
    stalling: Any = None  # where loops cost: marks the positions from which endless play is free
    descended: "LedgerAnswers | None" = None
    short_win: "ShortWin | None" = None
    watcher: "Lookout | None" = None

    def share(self, share: float = EXACT_SHARE) -> Limits:
        return amended(self.limits, seconds=self.limits.seconds * (share if self.sampling else 1), watcher=self.watcher)
