"""Which Nash equilibria of a small tree are subgame-perfect, and which sequential."""

import itertools
from collections.abc import Container
from functools import cached_property
from typing import Any, NamedTuple

from zermelo.graph.valuation import rational
from zermelo.hidden.assessment import Profile, completions, judged, made_sequential, unreached
from zermelo.hidden.completing import Completer
from zermelo.hidden.sequence_form import SequenceForm
from zermelo.hidden.subgames import Subgame, root_nodes, subgames_of, widths_of
from zermelo.hidden.tree import Tree
from zermelo.model.limits import Limits

_TRIES = 60


class Marks(NamedTuple):
    """None where it was not decided, as can happen with three or more players."""

    subgame_perfect: bool | None = None
    sequential: bool | None = None
    supported: Profile | None = None  # the same play, sequential


class Marker:
    def __init__(self, tree: Tree, form: SequenceForm, clock: Limits) -> None:
        self._tree, self._form, self._clock = tree, form, clock

    @cached_property
    def _subgames(self) -> list[Subgame]:
        return subgames_of(self._tree, self._clock)

    @cached_property
    def _is_whole(self) -> bool:
        return not any(subgame.form.decisions for subgame in self._subgames[1:])

    def marks(self, equilibrium: Profile) -> Marks:
        """A mark is true if some play at the decisions that the plans leave out makes it so."""
        if supported := made_sequential(self._form, equilibrium, 1, self._clock):
            return Marks(True, True, supported)
        return self._of_two(equilibrium) if len(self._form.choosers) == 2 else self._of_many(equilibrium)

    def _of_two(self, equilibrium: Profile) -> Marks:
        everywhere, in_subgames = self._completers
        if supported := everywhere.completed(equilibrium):
            return Marks(True, True, supported)
        return Marks(self._is_whole or in_subgames.completed(equilibrium) is not None, False)

    @cached_property
    def _completers(self) -> tuple[Completer, Completer]:
        roots = {decision.number: subgame.roots for subgame in self._subgames for decision in subgame.form.decisions}
        return Completer(self._form, self._clock), Completer(self._form, self._clock, roots)

    def _of_many(self, equilibrium: Profile) -> Marks:
        form, tree = self._form, self._tree
        if self._is_refuted(equilibrium, root_nodes(tree, widths_of(tree), self._clock)):
            return Marks(False, False)

        is_perfect = self._is_whole
        is_refuted = self._is_refuted(equilibrium, range(tree.size))
        for guess in completions(form, equilibrium, 0 if is_perfect and is_refuted else _TRIES, self._clock):
            if judged(form, guess).is_sequential:
                return Marks(True, True, guess)
            is_perfect = is_perfect or self._is_perfect(guess)
        if not is_perfect and not unreached(form, equilibrium):
            return Marks(False, False)
        return Marks(is_perfect or None, False if is_refuted else None)

    def _is_perfect(self, profile: Profile) -> bool:
        values: dict[int, list[Any]] = {}
        for index, subgame in reversed(list(enumerate(self._subgames))):
            moves = [move for one in subgame.form.decisions for move in self._tree.decisions.span(one.number)]
            moves = [*range(self._tree.players), *moves]
            own = Profile([profile.amounts[move] for move in moves], [profile.orders[move] for move in moves])
            values[index], regret, _ = judged(subgame.joined(values), own)
            if regret:
                return False
        return True

    def _is_refuted(self, equilibrium: Profile, judged_nodes: Container[int]) -> bool:
        """Whether it plays a move that is worse than another at every node of its decision, whatever else is played."""
        free, decisions = unreached(self._form, equilibrium), self._form.decisions
        possible = [set(one.sequences if one.number in free else equilibrium.played(one)) for one in decisions]
        while True:
            beaten = self._beaten(equilibrium, free, possible, judged_nodes)
            wrong = {number: moves & beaten[number] for number, moves in enumerate(possible) if moves & beaten[number]}
            if not wrong or wrong.keys() - free:
                return bool(wrong)
            possible = [moves - wrong.get(number, set()) for number, moves in enumerate(possible)]
            if not all(possible):
                return True

    def _beaten(
        self, equilibrium: Profile, free: set[int], possible: list[set[int]], judged_nodes: Container[int]
    ) -> list[set[int]]:
        """From the leaves up, each node gets the least and the most that each player gets there, times its chance."""
        tree, decisions = self._tree, self._form.decisions
        assert tree.nodes is not None
        endings = [tree.endings[ending] for part in tree.leaves for ending in part[:, -1].tolist()]
        worse = [set(itertools.product(one.sequences, repeat=2)) for one in decisions]  # pairs, the worse move first

        stack: list[list[tuple[Any, Any]]] = []
        for node, (number, width) in reversed(list(enumerate(zip(tree.nodes.tolist(), widths_of(tree))))):
            children = [stack.pop() for _ in range(width)]
            if not width:
                chance, payoffs = endings.pop()
                stack.append([(rational(chance * paid),) * 2 for paid in payoffs])
                continue
            if number >= 0:
                player = decisions[number].player
                after = dict(zip(decisions[number].sequences, children))
                worse[number] = {
                    (one, other)
                    for one, other in worse[number]
                    if node in judged_nodes and after[one][player][1] < after[other][player][0]
                }
                shares = {move: 1 if number in free else equilibrium.amounts[move] for move in possible[number]}
                children = [
                    [(low * share, high * share) for low, high in after[move]] for move, share in shares.items()
                ]
            least, most = (min, max) if number in free else (sum, sum)
            stack.append([(least(low for low, _ in ends), most(high for _, high in ends)) for ends in zip(*children)])
        return [{one for one, _ in pairs} for pairs in worse]
