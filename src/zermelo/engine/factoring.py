"""Guesses which fields of a state are running totals, by playing the rehearsed positions with a `Total` in each.

The guess proves nothing. Compiled code runs on such totals at every position, and a fault there withdraws it.
"""

import contextlib
import random
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from zermelo.compiler.runtime.running_sums import Total, form_of
from zermelo.compiler.shapes import Shape
from zermelo.engine.totals import MOST_TOTALS, Path, Totals, integer_paths, part_at, with_part
from zermelo.model.contents import bare
from zermelo.model.rules import BOTH, DICE
from zermelo.model.walk import Walk

_TRIED_MOVES, _TRIED_POSITIONS, _LONG_GAME = 3, 150, 2000


def likely_totals(shape: Shape, walks: Sequence[Walk], barred: Collection[Path]) -> Totals:
    """Hints see the whole state, so with `bounds` or `key` nothing is left out of it."""
    rules = walks[0].rules
    if rules.bounded or rules.keyed:
        return Totals()
    some = walks[:: 1 + len(walks) // _TRIED_POSITIONS]
    paths = [path for path in integer_paths(shape) if path not in barred]
    paths = [path for path in paths if is_only_added_to(path, some) and _varies(path, walks)]
    if not paths:
        return Totals()

    ends = _ends(walks)
    paths = [path for path in paths if _terms(Totals((path,)), ends)]
    if not 0 < len(paths) <= MOST_TOTALS:
        return Totals()
    terms = _terms(Totals(tuple(paths)), ends)
    return Totals(tuple(paths), terms) if terms else Totals()


def is_only_added_to(path: Path, walks: Iterable[Walk]) -> bool:
    with contextlib.suppress(Exception):
        states = (after for walk in walks for after in _next_states(walk, _lifted(walk, Totals((path,)))))
        return all(form_of(part_at(state, path))[1:] == (1, 1) for state in states)
    return False


def _lifted(walk: Walk, totals: Totals) -> Any:
    state = bare(walk.state)
    for path, tag in zip(totals.paths, totals.tags):
        state = with_part(state, path, Total(part_at(state, path), tag, 1))
    return state


def _next_states(walk: Walk, state: Any) -> list[Any]:
    rules, game = walk.rules, walk.rules.game
    moves = rules.moves(state)
    if not moves:
        return []
    turn = rules.turn(state)
    if turn == DICE:
        moves = rules.possible(state)
    tried = moves[:: 1 + len(moves) // _TRIED_MOVES]
    play = game.resolve if turn == BOTH else game.play
    return [play(state, move) for move in tried]


def _varies(path: Path, walks: Sequence[Walk]) -> bool:
    with contextlib.suppress(LookupError):
        return len({part_at(bare(walk.state), path) for walk in walks}) > 1
    return False


def _ends(walks: Sequence[Walk]) -> list[Walk]:
    """Final positions. Where random play does not get to one soon, the last position stands in."""
    ends = [walk for walk in walks if walk.rules.over(walk.state)]
    if ends:
        return ends
    with walks[-1].copy() as walk:
        list(walk.wander(random.Random(0), _LONG_GAME))
    return [walk]


def _terms(totals: Totals, ends: Sequence[Walk]) -> tuple[tuple[int, ...], ...] | None:
    """None unless the totals count alike at every end."""
    rules, found = ends[0].rules, set()
    with contextlib.suppress(Exception):
        for walk in ends:
            state = _lifted(walk, totals)
            results = [rules.game.score(state)] if rules.scored else rules.game.payoffs(state)
            forms = [form_of(result) for result in results]
            if any(2 * size >= totals.gap for _, _, size in forms):
                return None
            found.add(tuple(_multiples(tag, totals) for _, tag, _ in forms))
        return found.pop() if len(found) == 1 else None
    return None


def _multiples(tag: int, totals: Totals) -> tuple[int, ...]:
    """A tag's digits, which may be below 0."""
    half = totals.gap // 2
    raised = tag + half * sum(totals.tags)
    return tuple(raised // own % totals.gap - half for own in totals.tags)
