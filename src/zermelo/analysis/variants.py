"""Rules derived from other rules. They are games like any others, so they compile and solve the same way."""

from collections.abc import Iterator
from typing import Any, ClassVar

from zermelo.compiler.builtins.intrinsics import each
from zermelo.compiler.marks import kernel
from zermelo.model.game import CHANCE, DataGame, Game, Step
from zermelo.model.numbers import exact
from zermelo.model.walk import Walk

_OPTIONAL = ("moves", "play", "choices", "resolve", "score", "payoffs", "weight", "sees", "label", "priority")


def _derived(walk: Walk, base: type[Game], **members: Any) -> type[Game]:
    """A subclass of `base` around the walk's game, from its position, without the methods that the game lacks."""
    rules = walk.rules
    absent = {name: None for name in _OPTIONAL if not rules.has(name)}
    members |= {"inner": rules.game, "origin": rules.written(walk.state), "players": rules.players}
    bases: tuple[type, ...] = (base,)
    if rules.from_data:
        bases += (_DataWrapper,)
    elif rules.stepped:
        bases += (_Stepped,)
    if rules.stepped:
        members["carried"] = rules.points(walk.state)
    return type(rules.name, bases, absent | members)


class _DataWrapper(DataGame):
    def __init__(self, **values: Any) -> None:
        Game.__init__(self, **values)
        super().__init__(self.inner.title, self.inner.player_names)

    def information_set(self, state: Any) -> Any:
        return self.inner.information_set(state[0])


@kernel
class _Wrapper(Game):
    """Its states are the inner game's, each paired with a count."""

    inner: ClassVar[Any]
    origin: ClassVar[Any]

    def start(self) -> tuple[Any, int]:
        return self.origin, 0

    def turn(self, state: Any) -> Any:
        return self.inner.turn(state[0])

    def moves(self, state: Any) -> Iterator[Any]:
        moves = list(each(self.inner.moves, state[0]))
        if moves:
            yield from self.offered(state, self.inner.turn(state[0]), moves)

    def choices(self, state: Any, player: int) -> Iterator[Any]:
        yield from self.offered(state, player, list(each(self.inner.choices, state[0], player)))

    def play(self, state: Any, move: Any) -> tuple[Any, int]:
        return self.inner.play(state[0], move), state[1] + self.tick

    def resolve(self, state: Any, picks: Any) -> tuple[Any, int]:
        return self.inner.resolve(state[0], picks), state[1] + self.tick

    def weight(self, state: Any, move: Any) -> Any:
        return self.inner.weight(state[0], move)

    def sees(self, state: Any, player: int) -> Any:
        return self.inner.sees(state[0], player)

    def label(self, move: Any) -> Any:
        return self.inner.label(move)

    def priority(self, state: Any, move: Any) -> Any:
        return self.inner.priority(state[0], move)

    def score(self, state: Any) -> Any:
        return 0 if self.cut(state) else self.inner.score(state[0])

    def payoffs(self, state: Any) -> Any:
        return (0,) * self.players if self.cut(state) else tuple(self.inner.payoffs(state[0]))

    def cut(self, state: Any) -> bool:
        return False


class _Stepped(_Wrapper):
    """Passes rewards on. `carried` are the points that had been won before its start."""

    carried: ClassVar[tuple[Any, ...]]

    def play(self, state: Any, move: Any) -> Any:
        return self.counted(self.inner.play(state[0], move), state[1] + self.tick)

    def resolve(self, state: Any, picks: Any) -> Any:
        return self.counted(self.inner.resolve(state[0], picks), state[1] + self.tick)

    def counted(self, after: Any, count: int) -> Any:
        return Step((after.state, count), after.reward) if isinstance(after, Step) else (after, count)

    def score(self, state: Any) -> Any:
        return _with_points(super().score(state), self.carried[0])

    def payoffs(self, state: Any) -> Any:
        return tuple(_with_points(paid, won) for paid, won in zip(super().payoffs(state), self.carried))


def _with_points(paid: Any, won: Any) -> Any:
    return exact(paid) + won if won else paid


@kernel
class _Horizon(_Wrapper):
    depth: int = 1
    tick = 1

    def offered(self, state: Any, player: Any, moves: list[Any]) -> Iterator[Any]:
        if state[1] < self.depth:
            yield from moves

    def cut(self, state: Any) -> bool:
        return bool(state[1] >= self.depth)


@kernel
class _Without(_Wrapper):
    player: int = 0
    which: int = 0
    tick = 0
    banned: ClassVar[tuple[Any, ...]]

    def offered(self, state: Any, player: Any, moves: list[Any]) -> Iterator[Any]:
        binding = (
            player is not CHANCE and player == self.player and any(move != self.banned[self.which] for move in moves)
        )
        for move in moves:
            if not binding or move != self.banned[self.which]:
                yield move


def cut_off(walk: Walk) -> type[Game]:
    """The game, ended with a score of 0 after `depth` moves."""
    return _derived(walk, _Horizon)


def without(walk: Walk, moves: tuple[Any, ...]) -> type[Game]:
    """The game in which `player` may make `moves[which]` only when there is no other."""
    return _derived(walk, _Without, banned=moves)
