"""The interpreted rules: the reference that every solver, and the compiler, is held to."""

import copy
import functools
import itertools
import math
import operator
import traceback
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zermelo.model.changes import changed_in_place
from zermelo.model.contents import Contents, Held, bare, hashes
from zermelo.model.errors import LimitError, RulesError, ZermeloError, listed
from zermelo.model.game import DataGame, Game, Impartial, Turn
from zermelo.model.identity import Reach, reach_of
from zermelo.model.impartial import OnePart, TakingTurns
from zermelo.model.libraries import is_users_file
from zermelo.model.limits import amended
from zermelo.model.numbers import Exact, clipped, exact, odds
from zermelo.model.own_dice import DiceWatch
from zermelo.model.steps import Scored, Stepping, mentions_step
from zermelo.model.tracing import PlacedError
from zermelo.model.watchdog import Stuck

DICE, BOTH, OVER = -1, -2, -3  # whose turn it is, where it is no single player's
MAX_MOVES = 1 << 20
IN_PLAY = ("turn", "moves", "choices", "play", "resolve", "weight", "score", "payoffs", "sees")
CLOSE_LOOKS = 100  # states that are looked through; later ones are only tried for a hash
HINTS = ("bounds", "key", "priority", "candidates")


class Rules:
    """A game's methods behind one checked face.

    At a simultaneous turn a move is the tuple of picks, so every solver sees one kind of move.
    """

    infinity: Any = float("inf")
    scale = 1  # compiled scores are whole numbers of one over this
    most_moves = MAX_MOVES

    def __init__(self, game: Game) -> None:
        self.game = game = TakingTurns(game) if isinstance(game, Impartial) else game
        self.from_data = isinstance(game, DataGame)
        self.impartial = isinstance(game, TakingTurns)
        written = game.impartial if isinstance(game, TakingTurns | OnePart) else game
        self.name: str = game.title if self.from_data else type(written).__name__
        self.players: int = game.players
        self.scored = self.has("score")
        self.hidden = self.has("sees")
        self.simultaneous = self.has("choices")
        self.weighted = self.has("weight")
        self.sequential = self.has("moves")
        self.bounded, self.keyed, self.ordered, self.narrowed = (self.scored and self.has(hint) for hint in HINTS)
        self._check_interface()

        self.reach = Reach() if self.from_data else reach_of(game)
        # What play itself can reach is worked out only where the game as a whole gives cause.
        doubtful = self.reach.random or not self.reach.sealed
        self.reach_in_play = Reach(game, by_name=IN_PLAY + HINTS) if doubtful else self.reach
        self.stepped = self.tallied = mentions_step(self.reach)
        self.methods: Any = self._methods_of(game)
        self.contents = Contents(self.reach)
        self.changeable = False  # whether a state that can be changed has been met
        self._close_looks = CLOSE_LOOKS
        self.watched = self.reach.random
        if self.watched:
            self._watch(("start", *IN_PLAY) if self.reach_in_play.random else ("start",))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self.game,)

    def frozen(self) -> "Rules":
        """The rules as they are now, whatever is assigned to the game's attributes later."""
        game = copy.copy(self.game)
        return Rules(game) if self.watched else amended(self, game=game, methods=self._methods_of(game))

    def _methods_of(self, game: Game) -> Any:
        return Stepping(game, self.scored) if self.stepped else game

    def entered(self, state: Any) -> Any:
        """A state of the user's as the solvers keep it, with no points won yet."""
        return self.contents.held(Scored(state, self.methods.nothing) if self.stepped else state)

    def written(self, state: Any) -> Any:
        """A kept state as the rules wrote it."""
        return bare(state).state if self.stepped else bare(state)

    def position(self, state: Any) -> Any:
        """What tells a state from others, which its points do not."""
        if not self.stepped:
            return state
        return self.entered(self.written(state)) if type(state) is Held else state.state

    def points(self, state: Any) -> tuple[Exact, ...]:
        """What steps have added to the score, or to each payoff."""
        if not self.stepped:
            return (0,) if self.scored else (0,) * self.players
        found: tuple[Exact, ...] = bare(state).points
        return found

    def banked(self, spot: Any) -> tuple[Exact, ...]:
        return self.points(spot.state)

    def _watch(self, methods: Iterable[str]) -> None:
        wasteful = any(name.endswith(".RandomState") for name in self.reach.borrowed)
        dice = DiceWatch(self.reach.things, wasteful)
        for name in filter(self.has, methods):
            setattr(self, name, functools.partial(dice.watched, name, getattr(self, name)))

    @property
    def player_names(self) -> list[str]:
        return self.game.player_names if self.from_data else [f"Player {number}" for number in range(self.players)]

    def has(self, method: str) -> bool:
        return callable(getattr(type(self.game), method, None))

    def _check_interface(self) -> None:
        needed = ["start", "turn", "resolve" if self.simultaneous else "moves"]
        if self.sequential:
            needed.append("play")
        if not self.has("payoffs"):
            needed.append("score")
        if missing := [name for name in needed if not self.has(name)]:
            raise RulesError(f"{self.name} has no method named {listed(missing)}. `zermelo new` writes a full example.")
        if not isinstance(self.players, int) or not 1 <= self.players <= 100:
            raise RulesError(f"{self.name}.players is {self.players!r}; it must be a whole number from 1 to 100.")
        if self.scored and self.has("payoffs"):
            raise RulesError(f"{self.name} has both `score` and `payoffs`; keep one.")
        if self.scored and self.players > 2:
            raise RulesError(f"{self.name} has {self.players} players, so it needs `payoffs` in place of `score`.")

    def start(self) -> Any:
        return self._kept(self.methods.start(), None, None)

    def sees(self, state: Any, player: int) -> Any:
        return self.contents.held(self._asked("sees", state, player))

    def _kept(self, state: Any, parent: Any, move: Any) -> Any:
        """A state as the solvers keep it, which is hashable."""
        if self._close_looks:
            self._close_looks -= 1
        elif not self.changeable and hashes(state):
            return state
        kept = self.contents.held(state)
        if type(kept) is Held:
            kept.parent, kept.move, self.changeable = parent, move, True
        return kept

    def _asked(self, method: str, state: Any, *arguments: Any) -> Any:
        """Call a method of the game, and see that it leaves the state as it was."""
        if type(state) is not Held:
            return getattr(self.methods, method)(state, *arguments)
        answer = getattr(self.methods, method)(state.state, *arguments)
        if isinstance(answer, Iterator):
            answer = _collect(answer, method)
        if state.snapshot is not None and self.contents.snapshot(state.state) != state.snapshot:
            raise changed_in_place(self, state, method, arguments)
        return answer

    def turn(self, state: Any) -> int:
        turn = self.methods.turn(bare(state))
        if turn is Turn.CHANCE:
            return DICE
        if turn is Turn.TOGETHER:
            if not self.simultaneous:
                raise RulesError("`turn` returned TOGETHER, but the rules have no `choices` method")
            return BOTH
        if hasattr(turn, "__index__") and 0 <= turn < self.players:
            return operator.index(turn)
        raise RulesError(f"`turn` returned {turn!r}; it must be a player, 0 to {self.players - 1}, CHANCE or TOGETHER")

    def together(self, state: Any) -> bool:
        return self.simultaneous and (not self.sequential or self.methods.turn(bare(state)) is Turn.TOGETHER)

    def choices(self, state: Any, player: int) -> list[Any]:
        return _collect(self._asked("choices", state, player), "choices")

    def menus(self, state: Any) -> list[list[Any]]:
        """What each player picks from at a simultaneous turn."""
        return [self.choices(state, player) or [None] for player in range(self.players)]

    def moves(self, state: Any) -> list[Any]:
        if not self.together(state):
            return _collect(self._asked("moves", state), "moves")
        menus = [self.choices(state, player) for player in range(self.players)]
        return _collect(itertools.product(*(menu or [None] for menu in menus)), "choices") if any(menus) else []

    def deciders(self, state: Any, moves: list[Any]) -> list[tuple[int, list[Any]]]:
        """Each player who decides here, with what they pick from. Nobody does at a chance turn or at the end."""
        turn = self.turn(state) if moves else OVER
        if turn == BOTH:
            return list(enumerate(self.menus(state)))
        return [(turn, moves)] if turn >= 0 else []

    def possible(self, state: Any) -> list[Any]:
        """The moves, less any outcomes of weight 0."""
        moves = self.moves(state)
        if moves and self.weighted and self.turn(state) == DICE:
            return [move for move, weight in zip(moves, self.weights(state, moves)) if weight]
        return moves

    def width(self, state: Any) -> int:
        """The length of a row of a simultaneous turn's table. A lone player picks the row, so there it is 1."""
        return 1 if self.players == 1 else len(self.choices(state, self.players - 1)) or 1

    def menu_size(self, state: Any, player: int) -> int:
        return len(self.choices(state, player)) or 1

    def over(self, state: Any) -> bool:
        return not self.moves(state)

    def play(self, state: Any, move: Any) -> Any:
        if self.together(state):
            return self.resolve(state, move)
        return self._kept(self._asked("play", state, move), state, move)

    def resolve(self, state: Any, picks: tuple[Any, ...]) -> Any:
        return self._kept(self._asked("resolve", state, picks), state, picks)

    def weight(self, state: Any, move: Any) -> Exact:
        given = self.methods.weight(bare(state), move) if self.weighted else 1
        weight = given if type(given) is int else odds(given)
        if weight is None or weight < 0:
            raise RulesError(f"`weight` returned {clipped(repr(given))} for {move!r}; it must be a number, 0 or more")
        return weight

    def odds_unit(self, state: Any) -> int:
        """Compiled weights are whole numbers of one over this. Interpreted ones may be fractions."""
        return 1

    def weight_in(self, state: Any, move: Any, unit: int) -> Exact:
        return self.weight(state, move) * unit

    def weights(self, state: Any, moves: Sequence[Any]) -> list[int]:
        """Whole numbers in the same proportions."""
        weights = [self.weight(state, move) for move in moves]
        if not any(weights):
            raise RulesError("every outcome of a chance turn has weight 0")
        unit = math.lcm(*(weight.denominator for weight in weights))
        return [weight.numerator * (unit // weight.denominator) for weight in weights]

    def score(self, state: Any) -> Exact:
        score = exact(self._asked("score", state), "`score`")
        return score + self.points(state)[0] if self.stepped else score

    def payoffs(self, state: Any) -> tuple[Exact, ...]:
        if self.scored:
            score = self.score(state)
            return (score, -score)[: self.players]
        paid = self._asked("payoffs", state)
        paid = tuple(paid) if isinstance(paid, Iterable) else paid
        if not isinstance(paid, tuple) or len(paid) != self.players:
            raise RulesError(f"`payoffs` returned {paid!r}; it must give {self.players} numbers, one a player")
        return tuple(exact(one, "a payoff") + won for one, won in zip(paid, self.points(state)))

    def bounds(self, state: Any) -> tuple[Any, Any]:
        least, most = (
            end if end in (self.infinity, -self.infinity) else exact(end, "a bound")
            for end in self._asked("bounds", state)
        )
        if least > most:
            raise RulesError(f"`bounds` returned {least} as the least and {most} as the most")
        won = self.points(state)[0]
        return least + won, most + won

    def key(self, state: Any) -> Any:
        return self._asked("key", state)

    def priority(self, state: Any, move: Any) -> Any:
        return self._asked("priority", state, move)

    def candidates(self, state: Any) -> list[Any]:
        return _collect(self._asked("candidates", state), "candidates")

    def label(self, move: Any) -> str:
        return "".join(str(self.game.label(move) if self.has("label") else move).split())

    def pick_label(self, pick: Any) -> str:
        return "-" if pick is None else self.label(pick)

    def label_at(self, state: Any, move: Any) -> str:
        return "+".join(map(self.pick_label, move)) if self.together(state) else self.label(move)

    def show(self, state: Any) -> str:
        return str(self._asked("show", state)) if self.has("show") else repr(self.written(state))

    def blame(self, error: BaseException, line: Sequence[str]) -> ZermeloError:
        """An exception in the rules, as one message with its file, line and the moves that led there."""
        if isinstance(error, LimitError):
            return error
        return RulesError(f"{located(error, self.name).rstrip('.')}. {when(line)}")


def when(line: Sequence[str]) -> str:
    shown = " ".join(line) if len(line) <= 200 else f"{' '.join(line[:50])} ... {' '.join(line[-50:])}"
    return f"After the moves: {shown}" if line else "At the start position."


def located(error: BaseException, fallback: str) -> str:
    """`file, line N, in function: what went wrong`, at the deepest frame that is the user's."""
    if isinstance(error, PlacedError) and error.place:
        return f"{error.place}: {error}"
    what = str(error) if isinstance(error, ZermeloError | Stuck) else f"{type(error).__name__}: {error}"
    if isinstance(error, MemoryError):
        what = "the machine refused more memory"
    return f"{place_of_error(error) or fallback}: {what}"


def place_of_error(error: BaseException) -> str | None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]
    frames = [frame for frame in frames if not frame.filename.startswith("<")] or frames
    return f"{frames[-1].filename}, line {frames[-1].lineno}, in {frames[-1].name}" if frames else None


def _collect(moves: Any, method: str) -> list[Any]:
    if type(moves) is list:
        return moves
    if not isinstance(moves, Iterable):
        raise RulesError(f"`{method}` returned {clipped(repr(moves))}; it must return or yield moves, or [] for none")
    found = list(itertools.islice(moves, MAX_MOVES + 1))
    if len(found) > MAX_MOVES:
        raise LimitError(f"`{method}` gives more than {MAX_MOVES:,} moves in one position, which is the limit.")
    return found
