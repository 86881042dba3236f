"""Catches rules that roll their own dice. One roll would be solved as if it were the game."""

import random
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from zermelo.model.errors import RulesError
from zermelo.model.libraries import is_users_file

ADVICE = (
    "Make it a turn of its own: `turn` returns zermelo.CHANCE, `moves` lists the outcomes, and `weight` gives their "
    "odds"
)


class OwnDraw(RulesError):
    place = ""


class DiceWatch:
    """Watches the shared generators, those among `things`, and the system's entropy."""

    def __init__(self, things: Iterable[Any]) -> None:
        self._readers: list[Callable[[], Any]] = [random.getstate]
        for thing in things:
            if isinstance(thing, random.Random) and not isinstance(thing, random.SystemRandom):
                self._readers.append(thing.getstate)
            elif type(thing).__module__.startswith("numpy.random") and not callable(thing):
                self._readers.append(lambda thing=thing: _numpy_state(thing))  # type: ignore[misc]
        self._readers.append(lambda: _numpy_state(sys.modules.get("numpy.random")))

    def watched(self, method: str, ask: Callable[..., Any], *arguments: Any) -> Any:
        """What `ask` gives, unless it draws afresh each time.

        The first call may fill a cache or seed a generator itself, so only a second call that draws is refused.
        """
        answer, drew = self._asked(ask, arguments)
        if drew and self._asked(ask, arguments)[1] and (place := self._place(ask, arguments)):
            error = OwnDraw(f"`{method}` is not repeatable, since it draws a random number here. {ADVICE}")
            error.place = place
            raise error
        return answer

    def _states(self) -> list[Any]:
        return [read() for read in self._readers]

    def _asked(self, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, bool]:
        before = self._states()
        with _EntropyCount() as entropy:
            answer = ask(*arguments)
        return answer, bool(entropy.uses) or self._states() != before

    def _place(self, ask: Callable[..., Any], arguments: tuple[Any, ...]) -> str | None:
        """Step through the user's lines, and name the first after which something has been drawn."""
        before, lines, found = self._states(), list[str](), list[str]()

        def step(frame: FrameType, event: str, _: Any) -> Any:
            if found or not is_users_file(frame.f_code.co_filename):
                return None
            if entropy.uses or self._states() != before:
                found.extend(lines[-1:])
            if event == "return" and frame.f_back and is_users_file(frame.f_back.f_code.co_filename):
                frame = frame.f_back
            lines.append(f"{frame.f_code.co_filename}, line {frame.f_lineno}, in {frame.f_code.co_name}")
            return step

        tracer = sys.gettrace()
        with _EntropyCount() as entropy:
            sys.settrace(step)
            try:
                ask(*arguments)
            finally:
                sys.settrace(tracer)
        return found[0] if found else None


def _numpy_state(source: Any) -> Any:
    """The state of NumPy's shared generator, given its module, or of one of its generators."""
    if hasattr(source, "get_state"):
        return _comparable(source.get_state(legacy=False))
    return _comparable(getattr(getattr(source, "bit_generator", source), "state", None))


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if hasattr(state, "tobytes") else state


class _EntropyCount:
    """Counts this thread's uses of the system's entropy. It stands aside for a profiler that is running already."""

    def __enter__(self) -> "_EntropyCount":
        self.uses, self._counting = 0, sys.getprofile() is None
        if self._counting:
            sys.setprofile(self._count)
        return self

    def __exit__(self, *_: object) -> None:
        if self._counting:
            sys.setprofile(None)

    def _count(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call":
            self.uses += getattr(callee, "__name__", "") in ("urandom", "getrandom")
        elif event == "call" and frame.f_code is random.Random.seed.__code__:
            self.uses += frame.f_locals["a"] is None
