"""Explains rules that change the state they were given."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from zermelo.model.contents import Held, bare
from zermelo.model.game import TOGETHER
from zermelo.model.tracing import PlacedError, first_line_after_which

if TYPE_CHECKING:
    from zermelo.model.rules import Rules

_ADVICE = "Other lines of play need that state as it was. Change a copy, such as `copy.deepcopy(state)`"


def changed_in_place(rules: "Rules", held: Held, method: str, arguments: tuple[Any, ...]) -> PlacedError:
    """The state is spoilt, so a fresh one is made by playing the same moves, and the call is watched on that."""
    for suspect, given in ((method, arguments), ("turn", ())):
        with contextlib.suppress(Exception):
            state = _made_again(rules, held)
            changed = functools.partial(_differs, rules, state, rules.contents.snapshot(state))
            call = functools.partial(_in_full, getattr(rules.methods, suspect), state, *given)
            if place := first_line_after_which(changed, call):
                return PlacedError(f"`{suspect}` changes its state in place here. {_ADVICE}", place)
    return PlacedError(f"a state was changed in place, at or before a call of `{method}`. {_ADVICE}")


def _differs(rules: "Rules", state: Any, snapshot: Any) -> bool:
    return bool(rules.contents.snapshot(state) != snapshot)


def _in_full(method: Callable[..., Any], *arguments: Any) -> None:
    answer = method(*arguments)
    if isinstance(answer, Iterator):
        list(answer)


def _made_again(rules: "Rules", held: Held) -> Any:
    moves = []
    first = held
    while type(first) is Held and first.parent is not None:
        moves.append(first.move)
        first = first.parent
    game = rules.methods
    state = game.start() if type(first) is Held else bare(first)
    for move in reversed(moves):
        together = rules.simultaneous and (not rules.sequential or game.turn(state) is TOGETHER)
        state = (game.resolve if together else game.play)(state, move)
    return state
