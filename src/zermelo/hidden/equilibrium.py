"""An equilibrium of a tree in exact arithmetic, a subgame at a time, each by the method that suits it.

No method is trusted. What is claimed comes from best replies at every decision.
"""

import random
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from zermelo.graph.valuation import fraction
from zermelo.hidden.assessment import Profile, improve, judged, pure_profile, unreached
from zermelo.hidden.quasi_perfect import TwoPlayers
from zermelo.hidden.sequence_form import ONE, SequenceForm, whole_form
from zermelo.hidden.subgames import Subgame, subgames_of
from zermelo.hidden.teams import Team
from zermelo.hidden.three_or_more import of_many
from zermelo.hidden.tree import Tree
from zermelo.model.limits import CTRL_C, Exhausted, Limits, Stop, attempted
from zermelo.model.outcomes import Method
from zermelo.model.results import Mix

_A_LEAF, _A_SEQUENCE = 1100, 4500  # bytes
_FEW_SEQUENCES, _STARTS = 120, 4
_BY_RANK = (Method.LOGIT, Method.TEAM_SEARCH, Method.LEMKE, Method.SEQUENCE_FORM, Method.BEST_REPLIES)


@dataclass
class Found:
    profile: Profile  # by the tree's sequences
    payoffs: Mix = ()
    regret: Fraction = Fraction(0)
    is_sequential: bool = True
    unrefined: Stop | None = None  # why it is not, if that was a limit
    unproved: Stop | None = None  # why it is not proved the best for a team
    methods: set[Method] = field(default_factory=set)

    @property
    def method(self) -> Method:
        return min(self.methods, key=_BY_RANK.index, default=Method.BEST_REPLIES)


def fits(tree: Tree, limits: Limits) -> bool:
    needed = _A_LEAF * sum(map(len, tree.leaves)) + _A_SEQUENCE * tree.decisions.sequences
    return tree.nodes is not None and needed <= limits.memory


class Equilibrator:
    def __init__(self, tree: Tree, refined: bool, limits: Limits) -> None:
        """Unless it is `refined`, it is only sure to be subgame-perfect."""
        self._tree, self._refined, self._limits = tree, refined, limits
        count = tree.decisions.sequences
        self._found = Found(Profile([ONE] * count, [0] * count))
        self._values: dict[int, list[Any]] = {}

    def solved(self) -> Found:
        """Every value comes before any refinement, so that a limit leaves the value proved."""
        found = self._found
        subgames = subgames_of(self._tree, self._limits)
        unrefined: list[tuple[SequenceForm, Profile, TwoPlayers]] = []
        is_exact = True
        for index in reversed(range(len(subgames))):
            self._limits.check(f"solving subgames: {len(subgames) - index:,} of {len(subgames):,}")
            form = subgames[index].joined(self._values)
            profile, program = self._of_subgame(form, subgames[index])
            verdict = judged(form, profile)
            self._values[index] = verdict.earned
            is_exact = is_exact and not verdict.regret
            self._keep(form, profile)
            if program:
                unrefined.append((form, profile, program))
            elif not verdict.is_sequential:
                found.is_sequential = False

        for form, profile, program in unrefined:
            self._refine(form, profile, program)

        found.payoffs = tuple(map(fraction, self._values[0][1:]))
        if not is_exact:
            found.regret = fraction(judged(whole_form(self._tree), found.profile).regret)
        return found

    def _keep(self, form: SequenceForm, profile: Profile) -> None:
        for decision in form.decisions:
            own, first = decision.sequences, int(self._tree.decisions.firsts[decision.number])
            for whole, part in zip(self._found.profile, profile):
                whole[first : first + len(own)] = part[own.start : own.stop]

    def _of_subgame(self, form: SequenceForm, subgame: Subgame) -> tuple[Profile, TwoPlayers | None]:
        """With the program that can refine it, if it has one."""
        found, limits, program = self._found, self._limits, None
        if len(form.choosers) < 2:
            profile, method = pure_profile(form), Method.BEST_REPLIES
            improve(form, profile, None, 1)
        elif self._tree.paid_alike:
            profile, stop = Team(form, subgame.outline, self._values).best(_half_of(limits))
            found.unproved, method = found.unproved or stop, Method.TEAM_SEARCH
            if stop is CTRL_C:
                raise Exhausted(stop)
        elif form.constant_sum:
            program, method = TwoPlayers(form), Method.SEQUENCE_FORM
            profile = program.by_program(False, limits)
        elif len(form.choosers) == 2:
            profile, method = _best_of_some(form, limits), Method.LEMKE
        else:
            profile, method = of_many(form, self._refined, limits)
        found.methods.add(method)
        return profile, program

    def _refine(self, form: SequenceForm, rough: Profile, program: TwoPlayers) -> None:
        found = self._found
        if self._refined and not found.unrefined:
            profile = attempted(program.by_program, True, self._limits)
            if isinstance(profile, Stop):
                found.unrefined = profile
            elif judged(form, profile).is_sequential:
                self._keep(form, profile)
                return

        improve(form, rough, unreached(form, rough), 1)
        self._keep(form, rough)
        found.is_sequential = found.is_sequential and judged(form, rough).is_sequential


def _half_of(limits: Limits) -> Limits:
    return replace(limits.afresh(), seconds=limits.seconds and max(limits.left() / 2, 1e-9))


def _best_of_some(form: SequenceForm, limits: Limits) -> Profile:
    """In a small game, the one that pays most in all, of those that a few paths end at."""
    players, chooser = TwoPlayers(form), random.Random(0)
    starts = [pure_profile(form)]
    if form.count <= _FEW_SEQUENCES:
        starts += [pure_profile(form, chooser) for _ in range(_STARTS - 1)]
    found = [players.by_pivoting(start, limits) for start in starts]
    return max(found, key=lambda profile: sum(judged(form, profile).earned))
