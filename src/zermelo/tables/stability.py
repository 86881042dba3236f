"""The evolutionarily stable strategies of a symmetric table (Maynard Smith; the test is Bomze's).

A mix is stable if it is a best reply to itself, and every change y toward other best replies has y A y < 0. So A is
negative on all changes within its support. That holds for every part of such a support too, so supports can be grown.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq_mat

from zermelo.model.errors import InputError
from zermelo.model.limits import Limits
from zermelo.model.numbers import brief
from zermelo.model.table import Integers, Table
from zermelo.tables.bimatrix import lemke_howson
from zermelo.tables.linear_program import Vector, times, to_flint


class Candidate(NamedTuple):
    """A mix that is a best reply to itself."""

    mix: Vector
    replies: list[int]  # every best reply to it
    is_stable: bool


def symmetric(table: Table) -> Table:
    """The table with its columns in the order of its rows. One that is not the same for both players is refused."""
    need = "--concept stable needs a symmetric table, in which both players have the same actions and payoffs"
    if len(table.shape) != 2 or table.shape[0] != table.shape[1]:
        raise InputError(f"{need}, but this one is {'x'.join(map(str, table.shape))}.")
    rows, columns = table.actions
    if rows != columns and sorted(rows) == sorted(columns) and len(set(rows)) == len(rows):
        grids = (grid[:, list(map(columns.index, rows))] for grid in table.numerators)
        table = Table(*grids, actions=(rows, rows)).over(table.denominator).read_from(table.source)

    unequal = np.argwhere(table.numerators[0] != table.numerators[1].T)
    if len(unequal):
        row, column = unequal[0].tolist()
        rows, columns = table.actions
        raise InputError(
            f"{need}. Here Row gets {brief(table.cell(0, row, column))} at ({rows[row]}, {columns[column]}), but "
            f"Column gets {brief(table.cell(1, column, row))} at ({rows[column]}, {columns[row]}). Where a sheet has "
            "only the row's fitness, write each cell as a pair."
        )
    return table


def candidates(payoffs: Integers, clock: Limits) -> Iterator[Candidate]:
    """Every stable mix, among the other equilibria that were met on the way."""
    if _is_positive_definite(_losses(payoffs, range(len(payoffs)))):  # then one mix is a best reply to itself
        yield _only_equilibrium(payoffs, clock)
        return

    growing: list[tuple[int, ...]] = [(action,) for action in range(len(payoffs))]
    for tried, support in enumerate(growing):  # grows as it is read
        clock.check(f"trying supports: {tried:,}", tried)
        mix = _level_mix(payoffs, support)
        found = mix and _judged(payoffs, mix, clock)
        if found:
            yield found
        if not (found and found.is_stable):  # no stable support holds another
            longer = ((*support, action) for action in range(support[-1] + 1, len(payoffs)))
            growing += [one for one in longer if to_flint(_losses(payoffs, one)).det() > 0]


def every_candidate(payoffs: Integers, clock: Limits) -> Iterator[Candidate]:
    """For a small table: each mix that is a best reply to itself, and the only such mix of its actions."""
    for size in range(1, len(payoffs) + 1):
        for support in itertools.combinations(range(len(payoffs)), size):
            mix = _level_mix(payoffs, support)
            if mix is None:
                continue
            if _is_positive_definite(_losses(payoffs, support)):
                if found := _judged(payoffs, mix, clock):
                    yield found
            elif replies := _best_replies_if_its_own(payoffs, mix):
                yield Candidate(mix, replies, False)


def _only_equilibrium(payoffs: Integers, clock: Limits) -> Candidate:
    """The mix of a player who is paid to imitate is a best reply to itself."""
    _, imitation = lemke_howson(payoffs, np.eye(len(payoffs), dtype=np.int64), clock)
    found = _judged(payoffs, imitation, clock)
    assert found
    return found


def _losses(payoffs: Integers, actions: Sequence[int]) -> Integers:
    """-2 y A y, as a form in the shares that move from the first of these actions to each of the others."""
    both = (payoffs + payoffs.T)[np.ix_(actions, actions)]
    found: Integers = both[1:, :1] + both[:1, 1:] - both[1:, 1:] - both[0, 0]
    return found


def _is_positive_definite(form: Integers) -> bool:
    return all(to_flint(form[:size, :size]).det() > 0 for size in range(1, len(form) + 1))


def _level_mix(payoffs: Integers, actions: Sequence[int]) -> Vector | None:
    """The one mix of all these actions against which they all earn the same, if there is one."""
    square = payoffs[np.ix_(actions, actions)]
    rows = [[*row, -1] for row in square.tolist()] + [[1] * len(actions) + [0]]
    try:
        found, bottom = fmpq_mat(rows).solve(fmpq_mat([[0]] * len(actions) + [[1]])).numer_denom()
    except ZeroDivisionError:
        return None
    tops = dict(zip(actions, found.entries()))
    if min(tops.values()) <= 0:
        return None
    return Vector([tops.get(action, 0) for action in range(len(payoffs))], bottom)


def _best_replies_if_its_own(payoffs: Integers, mix: Vector) -> list[int]:
    """Empty unless the mix is a best reply to itself."""
    earned = times(payoffs, mix)
    most = max(earned)
    replies = [action for action, paid in enumerate(earned) if paid == most]
    return replies if set(mix.support()) <= set(replies) else []


def _judged(payoffs: Integers, mix: Vector, clock: Limits) -> Candidate | None:
    """For a mix that is known to be safe from changes within its support."""
    replies = _best_replies_if_its_own(payoffs, mix)
    if not replies:
        return None
    used = mix.support()
    others = [action for action in replies if action not in used]
    form = _losses(payoffs, used + others)
    if not others or _is_positive_definite(form):
        return Candidate(mix, replies, True)

    # Shares within the support can move either way, so they are set at their worst, and the others can only rise.
    free = len(used) - 1
    rest = fmpq_mat(to_flint(form[free:, free:]))
    if free:
        across = fmpq_mat(to_flint(form[:free, free:]))
        rest -= across.transpose() * fmpq_mat(to_flint(form[:free, :free])).solve(across)
    return Candidate(mix, replies, _is_copositive(np.array(rest.numer_denom()[0].tolist(), object), clock))


def _is_copositive(form: Any, clock: Limits) -> bool:
    """Whether x F x > 0 for every mix x. It is least at some mix against which all the actions in use are level."""
    if form.min() >= 0:
        return bool(form.diagonal().min() > 0)
    for size in range(1, len(form) + 1):
        for used in itertools.combinations(range(len(form)), size):
            clock.check("testing stability")
            mix = _level_mix(form, used)
            if mix and times(form[list(used[:1])], mix)[0] <= 0:
                return False
    return True
