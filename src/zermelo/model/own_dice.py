"""Catches rules that roll their own dice. One roll would be solved as if it were the game."""

import random
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from zermelo.model.libraries import is_users_file
from zermelo.model.tracing import PlacedError, first_line_after_which, place_of

ADVICE = (
    "Make it a turn of its own: `turn` returns zermelo.CHANCE, `moves` lists the outcomes, and `weight` gives their "
    "odds"
)
REPEATS = 30


class DiceWatch:
    """Watches the shared generators, those among `things`, and the system's entropy.

    NumPy's `RandomState` takes entropy even when it is given a seed. Where the rules use it (`wasteful`),
    entropy counts only if the answers differ.
    """

    def __init__(self, things: Iterable[Any], wasteful: bool) -> None:
        self._generators = [thing for thing in things if _is_generator(thing)]
        self._wasteful, self._repeats = wasteful, REPEATS
        self._cached_one = self._watching = False

    def watched(self, method: str, ask: Callable[..., Any], *arguments: Any) -> Any:
        """What `ask` gives, unless it rolls. It may seed a generator itself, or fill one cache with a constant."""
        if self._watching:  # one method has called another
            return ask(*arguments)
        self._watching = True
        try:
            return self._watched(method, ask, arguments)
        finally:
            self._watching = False

    def _watched(self, method: str, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        answer, first = self._asked(ask, arguments)
        if not first.drew:
            return answer
        again = self._asked(ask, arguments)[1]
        if again.drew:
            if (again.moved or self._varies(answer, ask, arguments)) and (place := self._place(ask, arguments)):
                raise _refusal(method, place)
        elif method != "start" and not self._seeds(ask, arguments):
            if self._cached_one:  # a cache that keeps drawing holds a roll for each position
                raise _refusal(method, first.place)
            self._cached_one = True
        return answer

    def _sources(self) -> list[Any]:
        shared = (sys.modules.get(name) for name in ("random", "numpy.random"))
        return [*filter(None, shared), *self._generators]

    def _states(self) -> list[Any]:
        return [_state(source) for source in self._sources()]

    def _asked(self, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, "_Draws"]:
        before = self._states()
        with _Draws() as draws:
            answer = ask(*arguments)
        draws.moved = self._states() != before
        return answer, draws

    def _varies(self, answer: Any, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
        if not self._wasteful:
            return True
        self._repeats = max(1, self._repeats - 1)
        return any(ask(*arguments) != answer for _ in range(self._repeats))

    def _seeds(self, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
        """Whether the call puts a generator back once they have all been moved on."""
        for source in self._sources():
            source.random()
        return self._asked(ask, arguments)[1].moved

    def _place(self, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> str | None:
        before = self._states()
        with _Draws() as draws:
            return first_line_after_which(lambda: draws.entropy or self._states() != before, lambda: ask(*arguments))


def _refusal(method: str, place: str) -> PlacedError:
    return PlacedError(f"`{method}` is not repeatable, since it draws a random number here. {ADVICE}", place)


def _is_generator(thing: Any) -> bool:
    if isinstance(thing, random.Random):
        return not isinstance(thing, random.SystemRandom)
    return type(thing).__module__.startswith("numpy.random") and hasattr(type(thing), "random")


def _state(source: Any) -> Any:
    if hasattr(source, "getstate"):
        return source.getstate()
    return _comparable(source.get_state(legacy=False) if hasattr(source, "get_state") else source.bit_generator.state)


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if hasattr(state, "tobytes") else state


class _Draws:
    """Notes this thread's use of the system's entropy, and where it drew. It stands aside for a running profiler."""

    def __init__(self) -> None:
        self.entropy = self.moved = False
        self._frame: FrameType | None = None  # the last to draw; or with NumPy, whose draws are unseen, to be entered
        self._line = 0

    def __enter__(self) -> "_Draws":
        self._listening = sys.getprofile() is None
        if self._listening:
            sys.setprofile(self._hear)
        return self

    def __exit__(self, *_: object) -> None:
        if self._listening:
            sys.setprofile(None)

    @property
    def drew(self) -> bool:
        return self.entropy or self.moved

    @property
    def place(self) -> str:
        return place_of(self._frame, self._line or self._frame.f_lineno) if self._frame else "The rules"

    def _hear(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call":
            self.entropy |= getattr(callee, "__name__", "") in ("urandom", "getrandom")
            if isinstance(getattr(callee, "__self__", None), random.Random):
                self._drawn_in(frame)
        elif event == "call":
            if frame.f_code is random.Random.seed.__code__:
                self.entropy |= frame.f_locals["a"] is None
            elif not self._line and is_users_file(frame.f_code.co_filename):
                self._frame = frame

    def _drawn_in(self, frame: FrameType | None) -> None:
        while frame and not is_users_file(frame.f_code.co_filename):
            frame = frame.f_back
        if frame:
            self._frame, self._line = frame, frame.f_lineno
