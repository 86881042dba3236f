"""The best play of players who are all paid alike, by branch and bound.

If everyone could see everything, they would get at least as much. Where that play makes two different moves at one
information set, each move is tried there in turn.
"""

from typing import Any, NamedTuple

from zermelo.hidden.assessment import Profile, improve, judged, playing
from zermelo.hidden.sequence_form import Decision, SequenceForm
from zermelo.hidden.subgames import Stem
from zermelo.model.limits import Limits, Stop

_ROUNDS = 100
Picks = dict[int, int]  # a decision's first sequence, and its move's place


class _Relaxed(NamedTuple):
    worth: Any
    picks: Picks
    torn: Decision | None  # the first at which the play is not of one mind


class Team:
    def __init__(self, form: SequenceForm, outline: list[Stem], values: dict[int, list[Any]]) -> None:
        self._form, self._outline = form, outline
        ends = (stem.paid if stem.later is None else values[stem.later] for stem in outline)
        self._paid: list[Any] = [paid and paid[1] for paid in ends]
        self._children: list[list[int]] = [[] for _ in outline]
        below: list[int] = []
        for node in reversed(range(len(outline))):
            self._children[node] = [below.pop() for _ in range(outline[node].width)]
            below.append(node)

    def best(self, clock: Limits) -> tuple[Profile, Stop | None]:
        """A sequential equilibrium, and why it is not proved the best, if it is not."""
        unbound = self._relaxed({})
        best, most = self._settled(unbound.picks)
        pending: list[tuple[Picks, _Relaxed]] = [({}, unbound)]
        tried = 0
        while pending:
            fixed, relaxed = pending.pop()
            if relaxed.worth <= most:
                continue
            tried += 1
            if not relaxed.torn or tried.bit_count() == 1 or tried % 64 == 0:
                profile, worth = self._settled(relaxed.picks)
                if worth > most:
                    best, most = profile, worth
            if not relaxed.torn:
                continue

            options = []
            for place in reversed(range(len(relaxed.torn.sequences))):
                if stop := clock.stop(f"looking for the best equilibrium: {tried:,} tried", tried):
                    return best, stop
                picks = {**fixed, relaxed.torn.sequences.start: place}
                options.append((picks, self._relaxed(picks)))
            pending += sorted(options, key=lambda option: option[1].worth)
        return best, None

    def _relaxed(self, fixed: Picks) -> _Relaxed:
        worths = list(self._paid)
        for node in reversed(range(len(worths))):
            if children := self._children[node]:
                decision = self._outline[node].decision
                if decision and decision.sequences.start in fixed:
                    worths[node] = worths[children[fixed[decision.sequences.start]]]
                else:
                    worths[node] = (max if decision else sum)(map(worths.__getitem__, children))

        picks, torn, reached = dict(fixed), None, [0]
        for node in reached:  # grows as it is read
            children, decision = self._children[node], self._outline[node].decision
            if decision:
                best = next(place for place, child in enumerate(children) if worths[child] == worths[node])
                children = [children[picks.setdefault(decision.sequences.start, best)]]
                if torn is None and worths[children[0]] < worths[node]:
                    torn = decision
            reached += children
        return _Relaxed(worths[0], picks, torn)

    def _settled(self, picks: Picks) -> tuple[Profile, Any]:
        """Each change to a best move gains for all, so the changes come to an end."""
        played = {first + place for first, place in picks.items()}
        profile = playing(self._form, played)
        improve(self._form, profile, None, _ROUNDS)
        return profile, judged(self._form, profile).earned[1]
