"""Every subgame-perfect outcome of a tree, from its last subgames back, with no table of the whole game."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.graph.valuation import fraction
from zermelo.hidden.assessment import Profile, earnings, plans_of, pure_profile, worths_to
from zermelo.hidden.reduced_table import Plan, Reduced
from zermelo.hidden.sequence_form import SequenceForm
from zermelo.hidden.subgames import Subgame, subgames_of, widths_of
from zermelo.hidden.tree import Tree
from zermelo.model.errors import LimitError
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.table import Table
from zermelo.tables.bimatrix import extreme_equilibria
from zermelo.tables.profiles import pure_equilibria

MAX_OUTCOMES = 1000  # of one subgame
_MOST_STAGES = 5000  # that are solved for one subgame


class Course(NamedTuple):
    """How play goes."""

    earned: list[Any]  # the subgame's chance, then that times each payoff
    shares: frozenset[tuple[int, Fraction]]  # of each move on the path, by its sequence in the tree


class PerfectOutcomes:
    def __init__(self, tree: Tree, clock: Limits) -> None:
        self._tree, self._clock, self._courses = tree, clock, dict[int, list[Course]]()
        self.is_cut = False  # whether there were too many to follow them all
        self.is_only_pure = False  # whether three players met in a subgame, whose mixed equilibria were left out

    def listed(self) -> list[Course]:
        subgames = subgames_of(self._tree, self._clock)
        for index, subgame in reversed(list(enumerate(subgames))):
            self._clock.check(f"listing outcomes: {len(subgames) - index:,} of {len(subgames):,} subgames")
            found: dict[object, Course] = {}
            for course in self._of_one_choice(subgame) if _is_one_choice(subgame) else self._of_stages(subgame):
                if len(found) == MAX_OUTCOMES and course.shares not in found:
                    self.is_cut = True
                    break
                found[course.shares] = course
            self._courses[index] = list(found.values())
            for _, later in subgame.below:
                del self._courses[later]
        return self._courses[0]

    def _of_one_choice(self, subgame: Subgame) -> Iterator[Course]:
        """A course can be taken if every other move can be followed by one that pays the mover no more."""
        ((player, _, moves, number),) = subgame.form.decisions
        options = {sequences[player]: [Course(paid, frozenset())] for sequences, paid in subgame.form.leaves.items()}
        options |= {sequences[player]: self._courses[later] for sequences, later in subgame.below}
        if not all(options.values()):
            return
        assured = max(min(course.earned[1 + player] for course in courses) for courses in options.values())
        for move, sequence in zip(moves, self._tree.decisions.span(number)):
            for earned, shares in options[move]:
                if earned[1 + player] >= assured:
                    yield Course(earned, shares | {(sequence, Fraction(1))})

    def _of_stages(self, subgame: Subgame) -> Iterator[Course]:
        """The game is solved once for each set of payoffs that the subgames below it can have."""
        alike: dict[int, dict[tuple[Any, ...], list[Course]]] = {later: {} for _, later in subgame.below}
        for later, groups in alike.items():
            for course in self._courses[later]:
                groups.setdefault(tuple(course.earned), []).append(course)
        self.is_cut |= math.prod(map(len, alike.values())) > _MOST_STAGES
        for values in itertools.islice(itertools.product(*alike.values()), _MOST_STAGES):
            self._clock.check("listing outcomes")
            chosen = dict(zip(alike, values))
            form = subgame.joined({later: list(value) for later, value in chosen.items()})
            for profile in self._equilibria(form):
                plans = plans_of(form, profile)
                earned, own = earnings(form, plans), self._on_the_path(form, profile, plans)
                reached = [later for ends, later in subgame.below if not any(plans.orders[end] for end in ends)]
                for courses in itertools.product(*(alike[later][chosen[later]] for later in reached)):
                    yield Course(earned, own.union(*(course.shares for course in courses)))

    def _equilibria(self, form: SequenceForm) -> Iterator[Profile]:
        """The extreme ones, or of three or more players the pure ones."""
        if not form.decisions:
            yield pure_profile(form)
            return
        reduced = Reduced(form)
        table = reduced.table()
        if len(form.choosers) != 2:
            self.is_only_pure |= len(form.choosers) > 2
            yield from map(reduced.at_cell, pure_equilibria(table).tolist())
            return
        shape = [table.shape[player] for player in form.choosers]
        pair = Table(*(table.numerators[player].reshape(shape) for player in form.choosers))
        found, stop = extreme_equilibria(pair.numerators[0], pair.numerators[1], pair.constant_sum, self._clock)
        if stop:
            raise Exhausted(stop)
        for mixes in found:
            own = {player: mix.fractions() for player, mix in zip(form.choosers, mixes)}
            yield reduced.profile([own.get(player, ()) for player in range(form.players)])

    def _on_the_path(self, form: SequenceForm, profile: Profile, plans: Profile) -> frozenset[tuple[int, Fraction]]:
        others = {player: worths_to(form, plans, player).orders for player in form.choosers}
        return frozenset(
            (sequence, fraction(profile.amounts[move]))
            for decision in form.decisions
            for move, sequence in zip(decision.sequences, self._tree.decisions.span(decision.number))
            if not plans.orders[move] and not others[decision.player][move]
        )


def _is_one_choice(subgame: Subgame) -> bool:
    """Whether it has one decision, and each move there leads to just one leaf or subgame."""
    form = subgame.form
    if len(form.decisions) != 1:
        return False
    ends = [sequences[form.decisions[0].player] for sequences in (*form.leaves, *(one for one, _ in subgame.below))]
    return sorted(ends) == list(form.decisions[0].sequences)


class Paths:
    """Follows a course down the tree."""

    def __init__(self, tree: Tree) -> None:
        assert tree.nodes is not None
        self._tree, self._nodes, self._widths = tree, tree.nodes.tolist(), widths_of(tree)
        self._owners, self._ends = tree.decisions.owners(), [0] * tree.size  # the node after each one's subtree
        for node in reversed(range(tree.size)):
            self._ends[node] = node + 1
            for _ in range(self._widths[node]):
                self._ends[node] = self._ends[self._ends[node]]

    def followed(self, course: Course) -> tuple[dict[int, Fraction], bool]:
        """The share of every move on the path, forced ones too, in the order of play; and whether it is one line."""
        shares = dict(course.shares)
        found: dict[int, Fraction] = {}
        is_certain = True
        pending = [0]
        while pending:
            node = pending.pop()
            children = self._children(node)
            if self._nodes[node] >= 0:
                moves = self._tree.decisions.span(self._nodes[node])
                played = {move: child for move, child in zip(moves, children) if move in shares or len(moves) == 1}
                found |= {move: shares.get(move, Fraction(1)) for move in played}
                children = list(played.values())
            is_certain &= not children or (len(children) == 1 and self._nodes[node] >= 0)
            pending += reversed(children)
        return found, is_certain

    def _children(self, node: int) -> list[int]:
        children, child = [], node + 1
        for _ in range(self._widths[node]):
            children.append(child)
            child = self._ends[child]
        return children

    def as_mixes(self, shares: dict[int, Fraction]) -> list[dict[Plan, Fraction]]:
        """For each player, a mix of plans that have only the moves on the path."""
        decisions, options = self._tree.decisions, dict[int, list[int]]()
        for move in shares:
            options.setdefault(int(self._owners[move]), []).append(move)
        mixes: list[dict[Plan, Fraction]] = [{(): Fraction(1)} for _ in range(self._tree.players)]
        for decision, moves in options.items():
            player, parent = int(decisions.players[decision]), int(decisions.parents[decision])
            longer: dict[Plan, Fraction] = {}
            for plan, share in mixes[player].items():
                if parent == player or parent in plan:
                    longer |= {(*plan, move): share * shares[move] for move in moves}
                else:
                    longer[plan] = share
            if len(longer) > MAX_OUTCOMES:
                raise LimitError(f"An outcome mixes more than {MAX_OUTCOMES:,} plans, which is the limit for --all.")
            mixes[player] = longer
        return mixes
