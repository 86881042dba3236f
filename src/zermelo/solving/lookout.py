"""Watches an exact method at work, and ends it early where it clearly cannot finish, so that learning gets the time.

A method that visits every position is judged by capture and recapture: it is about as far along as the share of some
random positions that it holds already. A search is judged by the size of the tree. Meanwhile it looks for a short win,
and once one has proved the value, the method goes on only if it is likely to finish.
"""

import math
import time
import weakref
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import Cause, Stop
from zermelo.model.outcomes import Method
from zermelo.model.results import Detail
from zermelo.solving.by_short_wins import Sideline, is_decided

if TYPE_CHECKING:
    from zermelo.solving.tasks import RulesTask

_LEAST_SECONDS = 5
_WATCHED = {Method.LISTING: 0.06, Method.DEPTH_FIRST: 0.06, Method.ALPHA_BETA: 0.25}  # shares of the time
_PROBING = 0.3  # seconds
_A_PAUSE = 1.0  # seconds; so long a gap was spent on compiling, and says nothing of the pace
# A listing goes breadth first, so it reaches late what random games reach often, and seems far longer than it is.
_MARGINS = {Method.LISTING: 15, Method.DEPTH_FIRST: 2.5}
_SEARCH_DIGITS, _WON_DIGITS = 7, 3
_DOUBT = 2  # recaptures that are added, so that finding none is not taken for certainty
_ADVICE = "so the exact method gave its time to learning. --seconds 0 lets it run on."
_WON_ADVICE = "so the exact method gave way. --seconds 0 lets it run on."
_ENOUGH = Stop(Cause.TIME, "The value alone was asked for.")
_STEADY = 0.5  # seconds, which show a method's pace


class Lookout:
    def __init__(self, task: "RulesTask") -> None:
        self._task: RulesTask = weakref.proxy(task)  # or the two would keep a listing in memory
        self._last: tuple[Method | None, float, int] = None, 0.0, 0
        self._seconds, self._nodes = 0.0, 0  # of the method's steady work
        self._due = 0.0  # the seconds of such work after which to judge it next
        self._sideline = None if task.whole else Sideline(task)
        self._is_won = False
        self.judges = task.sampling and task.limits.seconds >= _LEAST_SECONDS

    @classmethod
    def on(cls, task: "RulesTask") -> "Lookout | None":
        return None if task.limits.budget or task.traits.hidden else cls(task)

    @cached_property
    def probes(self) -> list[Any]:
        from zermelo.sampling.probes import scattered

        return scattered(self._task.walk, _PROBING)

    def progress(self) -> float:
        """The share of all positions that the method holds, as far as can be told."""
        holds = self._task.proof.holding if self.judges else None
        return min((sum(holds(self.probes)) + _DOUBT) / len(self.probes), 1.0) if holds else 1.0

    def verdict(self, nodes: int) -> Stop | None:
        task = self._task
        if not nodes or task.method not in _WATCHED:
            return None
        if self._sideline:
            self._sideline.work()
        if is_decided(task) and task.detail is Detail.VALUE:
            return _ENOUGH
        if not self.judges:
            return None
        self._note(task.method, nodes)
        if is_decided(task) and not self._is_won:
            self._is_won, self._due = True, _STEADY
        return None if self._seconds < self._due else self._judged(nodes)

    def _judged(self, nodes: int) -> Stop | None:
        """Hold the size of the game to the nodes that the method will have reached when its time is up."""
        task = self._task
        reach = nodes + self._nodes / self._seconds * max(task.limits.left(), 0)
        if task.method is Method.ALPHA_BETA:
            self._due = math.inf
            return self._of_a_search(reach)

        self._due = 1.25 * self._seconds
        positions = task.proof.positions / self.progress()
        if positions > (1 if self._is_won else _MARGINS[task.method]) * reach:
            return self._giving_way(f"over {float(f'{positions:.1g}'):,.0f} positions")
        return None

    def _giving_way(self, size: str) -> Stop:
        return Stop(Cause.TIME, f"There seem to be {size}, {_WON_ADVICE if self._is_won else _ADVICE}")

    def _note(self, method: Method, nodes: int) -> None:
        before, then, done = self._last
        now = time.monotonic()
        self._last = method, now, nodes
        if method is not before or nodes < done:
            self._seconds, self._nodes = 0.0, 0
            self._due = _STEADY if self._is_won else _WATCHED[method] * self._task.limits.seconds
        elif now - then < _A_PAUSE:
            self._seconds += now - then
            self._nodes += nodes - done

    def _of_a_search(self, reach: float) -> Stop | None:
        """At its best, a search looks at the square root of a tree whose lines do not merge."""
        from zermelo.sampling.probes import tree_of

        tree = tree_of(self._task.walk, _PROBING)
        if tree.merges or tree.digits / 2 < math.log10(reach) + (_WON_DIGITS if self._is_won else _SEARCH_DIGITS):
            return None
        return self._giving_way(f"some 10^{tree.digits:.0f} ways to play")
