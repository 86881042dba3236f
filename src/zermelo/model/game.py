"""The class that a game's rules derive from."""

import enum
import functools
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, dataclass_transform

from zermelo.model import display
from zermelo.model.errors import InputError, suggest
from zermelo.model.own_words import Words


class Turn(enum.Enum):
    """Not integers, so that a game that wrongly numbers a player -1 is never read as rolling dice."""

    CHANCE = "chance"
    TOGETHER = "together"

    def __repr__(self) -> str:
        return f"zermelo.{self.name}"


CHANCE = Turn.CHANCE
TOGETHER = Turn.TOGETHER


class Step(NamedTuple):
    """What `play` or `resolve` may return in place of a state, to add to the final score.

    The reward is player 0's, or with `payoffs` a number for each player.
    """

    state: Any
    reward: Any


@dataclass_transform(kw_only_default=True)
class Game:
    """Rules as pure functions over states. Annotated class fields are the game's parameters.

    Define `start()`, `turn(state)`, `moves(state)`, `play(state, move)` and `score(state)`.
    `docs/rules.md` describes these and the optional methods.
    """

    players = 2

    def __init__(self, **values: Any) -> None:
        names = parameter_names(type(self))
        for name in values:
            if name not in names:
                raise InputError(f'{type(self).__name__} has no parameter "{name}". {suggest(name, names)}')
        for name in names:
            if name not in values and not hasattr(self, name):
                raise InputError(f'{type(self).__name__} needs a value for "{name}", which has no default.')
        vars(self).update(values)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in parameters(self).items())
        return f"{type(self).__name__}({settings})"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class Impartial(Game):
    """A game in which both players have the same moves. Whoever cannot move loses, or with `misere` wins.

    Define `start()`, and `options(position)`, which gives the positions that are one move away. A position may be
    given as a `Sum` of parts, in any one of which a player then moves.
    """

    misere: bool = False


class DataGame(Game):
    """A tree or table from a file. It names itself and its players, and has no rules to compile."""

    def __init__(self, title: str, player_names: Sequence[str]) -> None:
        self.title, self.player_names, self.players = title, list(player_names), len(player_names)
        self.words, self.notes = Words(), list[str]()  # the notes are on how the file was read

    def information_set(self, state: Any) -> Hashable | None:
        """The file's own name for what the mover knows; None leaves that to `sees`."""
        return None

    def _repr_html_(self) -> str:
        return display.renderers["html"](self)


def parameter_names(kind: Any) -> tuple[str, ...]:
    return _annotated(kind)


@functools.lru_cache(maxsize=256)
def _annotated(kind: type) -> tuple[str, ...]:
    import inspect

    found = {name: note for base in reversed(kind.__mro__) for name, note in inspect.get_annotations(base).items()}
    return tuple(name for name, note in found.items() if not name.startswith("_") and "ClassVar" not in str(note))


def parameters(game: Game) -> dict[str, Any]:
    return {name: getattr(game, name) for name in parameter_names(type(game))}


def changed(game: Game, values: dict[str, Any]) -> Game:
    """The same rules with some parameters changed."""
    return type(game)(**{**parameters(game), **values}) if values else game


def words_of(game: object) -> Words:
    return vars(game).get("words", Words()) if isinstance(game, DataGame) else Words()
