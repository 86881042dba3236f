"""A user's function as a player."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from zermelo.hidden.information_sets import labels_of, seen_by
from zermelo.model.contents import Held, bare
from zermelo.model.errors import RulesError, listed
from zermelo.model.identity import Reach
from zermelo.model.numbers import clipped
from zermelo.model.rules import located, when
from zermelo.model.walk import Walk

Function = Callable[[Any, Any, list[Any]], Any]


@contextlib.contextmanager
def borrowed_dice() -> Iterator[None]:
    """Players seed the shared generators, which are then put back as the caller had them."""
    ours, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(ours)
        np.random.set_state(numpys)


class Written:
    steady = False

    def __init__(self, name: str, function: Function) -> None:
        self.name, self.function = name, function
        self._rolls_numpys = any(part.startswith("numpy.random") for part in Reach(function).borrowed)

    def picks(self, walk: Walk, seat: int, menu: list[Any], barred: int, chooser: random.Random) -> list[int]:
        """A function need not know of bans: where it cannot do without the banned move, it gets any other."""
        seed = int(chooser.random() * (1 << 32))
        pick = self._asked(walk, seat, menu, range(len(menu)), seed)
        if pick != barred:
            return [pick]
        allowed = [index for index in range(len(menu)) if index != barred]
        try:
            return [self._asked(walk, seat, menu, allowed, seed)]
        except RulesError:
            if _was_changed(walk):
                raise
            return allowed

    def _asked(self, walk: Walk, seat: int, menu: list[Any], allowed: Sequence[int], seed: int) -> int:
        rules = walk.rules
        view = tuple(map(bare, seen_by(walk, seat))) if rules.hidden else rules.written(walk.state)

        def ask() -> Any:
            random.seed(seed)
            if self._rolls_numpys:
                np.random.seed(seed)
            game = rules.game.impartial if rules.impartial else rules.game
            return self.function(game, view, [menu[index] for index in allowed])

        try:
            answer = ask()
        except (Exception, SystemExit) as error:
            raise self._fault(walk, f"failed: {located(error, self.name).rstrip('.')}") from error
        if _was_changed(walk):
            raise self._fault(walk, f"changed the state that it was given ({self._place()}); it must change a copy")

        if found := [index for index in allowed if _is_the_same(menu[index], answer)]:
            return found[0]
        labels = labels_of(walk, menu)
        if found := [index for index in allowed if type(answer) is str and labels[index] == answer]:
            return found[0]
        legal = listed((repr(menu[index]) for index in allowed), 20)
        what = f"returned {clipped(repr(answer))} ({self._place(ask)}), but its moves were {legal}"
        raise self._fault(walk, what)

    def _fault(self, walk: Walk, what: str) -> RulesError:
        return RulesError(f"The player {self.name} {what}. {when(walk.labels())}")

    def _place(self, ask: Callable[[], Any] = lambda: None) -> str:
        """The function's first line or, found by asking it again, the one that it returns from."""
        code = getattr(self.function, "__code__", None)
        if code is None:
            return self.name
        if sys.getprofile():  # another profiler is at work, and could not be put back
            return f"{code.co_filename}, line {code.co_firstlineno}"
        lines = [code.co_firstlineno]

        def watch(frame: Any, event: str, _: object) -> None:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)

        sys.setprofile(watch)
        try:
            with contextlib.suppress(Exception):
                ask()
        finally:
            sys.setprofile(None)
        return f"{code.co_filename}, line {lines[-1]}"


def _was_changed(walk: Walk) -> bool:
    state = walk.state
    return type(state) is Held and state.snapshot not in (None, walk.rules.contents.snapshot(state.state))


def _is_the_same(move: Any, answer: Any) -> bool:
    try:
        return move is answer or bool(move == answer)
    except ValueError:  # an array
        return False
