"""`check`: plays seeded random games, and reports where the rules break their side of the contract."""

import copy
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.engine.audit import differences
from zermelo.engine.picking import Engine
from zermelo.hidden.information_sets import Observer, SameLooks, offers
from zermelo.model.contents import Contents
from zermelo.model.enforcing import enforced
from zermelo.model.errors import RulesError, listed
from zermelo.model.findings import Check
from zermelo.model.game import Game
from zermelo.model.identity import Reach
from zermelo.model.limits import Limits
from zermelo.model.oneshot import as_rules
from zermelo.model.results import Detail
from zermelo.model.rules import BOTH, DICE, HINTS, Rules
from zermelo.model.table import Table
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

GAMES, PLIES, POSITIONS = 200, 300, 6000
HINT_POSITIONS, HINT_BUDGET, HINT_TOTAL = 1500, 20_000, 600_000


def checked(game: Game | Table, limits: Limits) -> Check:
    game = as_rules(game)
    walks: list[Walk] = []
    faults: list[str] = []
    notes: list[str] = []

    def attempt(test: Callable[[], None]) -> None:
        try:
            with enforced(limits):
                test()
        except RulesError as fault:
            faults.append(str(fault))

    attempt(lambda: walks.extend(_wandered(Rules(game), limits)))
    if not faults:
        attempt(lambda: notes.extend(_hints(walks, limits)))
        attempt(lambda: notes.extend(_compiled(walks)))
    return Check(
        status="estimated",
        method="seeded random games",
        notes=tuple(notes),
        faults=tuple(faults),
        positions=len(walks),
        seed=limits.seed,
    )


def _wandered(rules: Rules, limits: Limits) -> Iterator[Walk]:
    chooser, looks, count = random.Random(limits.seed), SameLooks(), 0
    for _ in range(GAMES):
        with Walk(rules) as walk:
            _twice("start", rules.start)
            observer = Observer(walk) if rules.hidden else None
            while len(walk.steps) < PLIES:
                moves = _examined(rules, walk.state, chooser)
                yield walk.copy()
                count += 1
                if not moves or limits.left() <= 0:
                    break
                if observer:
                    offers(observer, looks, moves)
                (observer or walk).push(walk.draw(chooser, moves))
        limits.tell(f"checking: {count:,} positions")
        if count > POSITIONS or limits.part(0.5).left() <= 0:
            return


def _twice(method: str, ask: Callable[..., Any], *arguments: Any) -> Any:
    """Ask, and see that the answer comes again."""
    first, second = ask(*arguments), ask(*arguments)
    if first != second and _contents(first) != _contents(second):
        raise RulesError(
            f"`{method}` is not repeatable: it gave {first!r}, then {second!r}. Randomness belongs in a CHANCE turn"
        )
    return first


def _contents(thing: Any) -> Any:
    """What a list of moves holds, even where their class compares by identity."""
    return Contents(Reach()).snapshot(thing)


def _examined(rules: Rules, state: Any, chooser: random.Random) -> list[Any]:
    moves: list[Any] = _twice("moves", rules.moves, state)
    for player in range(rules.players if rules.hidden else 0):
        hash(_twice("sees", rules.sees, state, player))
    if not moves:
        _twice("score" if rules.scored else "payoffs", rules.payoffs, state)
        return moves
    turn = _twice("turn", rules.turn, state)
    if turn == DICE:
        _twice("weight", rules.weights, state, moves)
    labels = [rules.label_at(state, move) for move in moves]
    if len(set(labels)) < len(set(moves)):
        raise RulesError(f"different moves share a label: {listed(labels)}")
    possible = rules.possible(state)
    for move in chooser.sample(possible, min(len(possible), 3)):
        _twice("resolve" if turn == BOTH else "play", rules.play, state, move)
    rules.show(state)
    return moves


def _hints(walks: list[Walk], limits: Limits) -> Iterator[str]:
    """Hold the hints to values that are found without them, from the ends of the games back as far as is cheap."""
    rules = walks[0].rules
    if not rules.scored or rules.hidden or not any(map(rules.has, HINTS)):
        return
    solver = Solver(_without_hints(rules), replace(limits, budget=HINT_BUDGET, threads=1, progress=None))
    keys: dict[Any, tuple[Fraction, Walk]] = {}
    spent = tested = 0
    for walk in _from_the_ends(walks):
        if tested >= HINT_POSITIONS or spent > HINT_TOTAL or limits.left() <= 0:
            break
        bare = walk.copy()
        bare.rules = solver.rules
        outcome = solver.attempt(bare, Detail.MOVES)
        spent += outcome.nodes
        solution = None if outcome.stop else outcome.solution
        if solution and solution.value and solution.best_moves:
            tested += 1
            with walk:
                _honest(walk, solution.value[0], solution.best_moves, keys)
    yield f"The hints were tested on {tested:,} positions that could be solved without them."


def _without_hints(rules: Rules) -> Game:
    """`priority` stays, since it cannot change a value."""
    plain = copy.copy(rules.game)
    unhinted = type(rules.name, (type(rules.game),), dict.fromkeys(set(HINTS) - {"priority"}))
    object.__setattr__(plain, "__class__", unhinted)  # the game may be a frozen dataclass
    return plain


def _from_the_ends(walks: list[Walk]) -> list[Walk]:
    """Each position of some games once, the nearest to the end of its game first."""
    found: dict[Any, tuple[int, Walk]] = {}
    distance = 0
    for walk in reversed(walks):
        found.setdefault(walk.state, (distance, walk))
        distance = distance + 1 if walk.steps else 0
    return [walk for _, walk in sorted(found.values(), key=lambda pair: pair[0])]


def _honest(walk: Walk, value: Fraction, best: tuple[str, ...], keys: dict[Any, tuple[Fraction, Walk]]) -> None:
    rules, state = walk.rules, walk.state
    if rules.bounded:
        least, most = rules.bounds(state)
        if not least <= value <= most:
            raise RulesError(f"the hint `bounds` says {least} to {most}, but the position is worth {value}")
    if rules.keyed:
        worth, twin = keys.setdefault(rules.key(state), (value, walk))
        if worth != value:
            line = " ".join(twin.labels()) or "no moves"
            raise RulesError(f"the hint `key` is the same here, worth {value}, as after {line}, worth {worth}")
    if rules.narrowed and rules.turn(state) >= 0 and (some := rules.candidates(state)):
        if strays := [move for move in some if move not in rules.moves(state)]:
            raise RulesError(f"the hint `candidates` gives {listed(strays)}, which is not legal")
        if not set(map(rules.label, some)) & set(best):
            raise RulesError(
                f"the hint `candidates` gives {listed(map(rules.label, some))}, but the best moves are {listed(best)}"
            )


def _compiled(walks: list[Walk]) -> Iterator[str]:
    engine = Engine(walks[0].rules)
    engine.run(walks[0], lambda program: differences(program, walks[:: 1 + len(walks) // 1000]))
    yield from engine.notes if engine.refusal else ["The rules compile, and compiled and interpreted rules agree."]
