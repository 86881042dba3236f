"""Where a player thinks that they are at a decision, by Bayes's rule from the strategy and its mistakes."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

from zermelo.hidden.atlas import Key
from zermelo.hidden.information_sets import Observer, unfold
from zermelo.hidden.phrasing import Phrasing
from zermelo.hidden.strategy import Strategy
from zermelo.model.game import words_of
from zermelo.model.policy import Answers
from zermelo.model.results import Belief, Shares, distinct
from zermelo.model.rules import DICE, OVER
from zermelo.model.walk import Walk

_MOST_VISITED = 60_000  # nodes


@dataclass
class _Ways:
    """The ways to a decision. Only the likeliest have any amount."""

    order: float = math.inf
    is_avoided: bool = False  # by the other players
    amounts: dict[str, Fraction] = field(default_factory=dict)

    def add(self, moves: str, amount: Fraction, order: int) -> None:
        if order < self.order:
            self.order, self.amounts = order, dict.fromkeys(self.amounts, Fraction(0))
        self.amounts.setdefault(moves, Fraction(0))
        if order == self.order:
            self.amounts[moves] += amount


def beliefs_of(strategy: Strategy, also: Collection[Key]) -> tuple[Belief, ...]:
    """At every decision that has a choice. In a large tree, at the most reached ones and those in `also`."""
    if strategy.likeliest is None:
        reaches, wanted = dict[int, float](), None
        decisions = dict(zip(strategy, strategy.in_order.tolist()))
    else:
        reaches = dict(strategy.likeliest)
        decisions = dict(zip(strategy.keys_of(list(reaches)), reaches))
        decisions |= {key: strategy.decision_at(key) for key in also}
        wanted = decisions.keys()
    decisions = {key: one for key, one in decisions.items() if len(strategy.decisions.span(one)) > 1}

    ways = _ways_to(strategy, wanted)
    names = Phrasing(strategy.atlas.rules).names(list(decisions))
    beliefs = []
    for (key, decision), name in zip(decisions.items(), names):
        positions, reach = None, reaches.get(decision)
        if found := ways.get(key):
            total = sum(found.amounts.values())
            reach = 0.0 if found.order else float(total)
            if strategy.has_beliefs or not found.is_avoided:
                positions = {moves: amount / total for moves, amount in found.amounts.items()}
        beliefs.append(Belief(key[0], name, strategy.mix(decision), positions, reach, key in also))
    return tuple(beliefs)


def in_the_open(answers: Answers, start: Walk) -> tuple[Belief, ...]:
    """The same for a file's tree with nothing hidden, from a position on."""
    rules = start.rules
    beliefs = []
    pending = [(start, Fraction(1))]
    while pending:
        walk, reach = pending.pop()
        moves, turn = rules.possible(walk.state), rules.turn(walk.state)
        if turn == DICE:
            weights = rules.weights(walk.state, moves)
            mix: Shares = {move: Fraction(weight, sum(weights)) for move, weight in zip(moves, weights)}
        else:
            mix = answers.choice(walk.state)[turn] if moves else {}
        if turn != DICE and len(moves) > 1:
            name = words_of(rules.game).decision(turn, rules.game.information_set(walk.state))
            beliefs.append(Belief(turn, name, mix, {" ".join(walk.labels()): Fraction(1)}, float(reach)))
        pending += [(walk.after(move), reach * mix.get(move, 0)) for move in reversed(moves)]
    return tuple(sorted(beliefs, key=lambda belief: belief.player))


def _ways_to(strategy: Strategy, wanted: Collection[Key] | None) -> dict[Key, _Ways]:
    """Empty where the ways are too many."""
    rules, found = strategy.atlas.rules, dict[Key, _Ways]()
    with Walk(rules) as walk:
        observer = Observer(walk)
    beginnings = {(player, seen[:length]) for player, seen in wanted or () for length in range(len(seen) + 1)}

    def leads_elsewhere() -> bool:
        return wanted is not None and not rules.from_data and beginnings.isdisjoint(enumerate(observer.trail[-1]))

    pending = [(Fraction(1), (0,) * rules.players)]  # for each node to come: its amount, and each player's order
    for visited, node in enumerate(unfold(observer, [], leads_elsewhere)):
        amount, orders = pending.pop()
        if visited > _MOST_VISITED:
            return {}
        if node.turn == DICE:
            pending += [(amount * odds, orders) for odds in reversed(node.odds)]
        elif node.turn != OVER:
            key: Key = node.turn, node.seen  # type: ignore[assignment]
            if wanted is None or key in wanted:
                ways = found.setdefault(key, _Ways())
                ways.add(" ".join(walk.labels()), amount, sum(orders))
                ways.is_avoided = ways.order > orders[node.turn]
            trembles = strategy.trembles(strategy.decision_at(key))
            for share, order in map(trembles.__getitem__, reversed(distinct(node.labels))):
                later = (*orders[: node.turn], orders[node.turn] + order, *orders[node.turn + 1 :])
                pending.append((amount * share, later))
    return found
