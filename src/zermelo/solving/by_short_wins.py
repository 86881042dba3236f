"""A forced win in a few moves, which is looked for beside the exact methods, and again if they stop short."""

import math
import threading
import time
import weakref
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from zermelo.model.limits import CTRL_C, DEFAULT_SECONDS
from zermelo.model.numbers import brief
from zermelo.model.outcomes import Outcome, Traits
from zermelo.model.results import Detail, GameSolution, noted
from zermelo.solving.by_search import proved
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.search.short_wins import ShortWin

_FIRST_LOOK = 1.0  # seconds; a game that is solved by then pays nothing
_SHARES = {"compiled": 0.02, "interpreted": 0.15}  # of the time, by the engine of the method beside it
_LAST_SHARE = 0.03  # of the time or the budget, once the exact methods have stopped
_LEAST_BUDGET, _LEAST_SECONDS = 20_000, 10  # that the share is taken of
_LONGEST_STEP = 0.1  # seconds; more than that went on compiling


def accepts(game: Traits) -> bool:
    return game.scored and not (game.table or game.hidden or game.chance or game.simultaneous)


def _most_gains(task: RulesTask) -> dict[int, Fraction | float]:
    """Of each player who may yet win."""
    (least, most), proof = task.workspace.engine.score_range, task.proof
    ends = {0: (most, proof.most), 1: (least and -least, proof.least and -proof.least)}
    gains = {player: min((end for end in pair if end is not None), default=math.inf) for player, pair in ends.items()}
    return {player: gain for player, gain in gains.items() if gain > 0}


def is_decided(task: RulesTask) -> bool:
    """Whether a short win gains the most that its player could."""
    return task.short_win is not None and task.short_win.gain >= _most_gains(task).get(task.short_win.player, 0)


def _steps(task: RulesTask, program: "Program") -> Iterator[int]:
    """The nodes of each slice of work. The best win so far is kept in the task."""
    from zermelo.search.short_wins import ShortWin, deepening

    for found in deepening(program, task.walk.copy(), task.limits, _most_gains(task)):
        if not isinstance(found, ShortWin):
            yield found
        elif task.short_win is None or found.gain > task.short_win.gain:
            task.short_win = found


class Sideline:
    """Takes a share of an exact method's time, whenever that looks at its limits. It needs nothing to be compiled."""

    def __init__(self, task: RulesTask) -> None:
        self._task: RulesTask = weakref.proxy(task)  # or the two would keep a listing in memory
        self._began, self._spent = time.monotonic(), 0.0
        self._thread = threading.get_ident()
        self._steps: Iterator[int] | None = None

    def work(self) -> None:
        task, now = self._task, time.monotonic()
        if now - self._began < _FIRST_LOOK or not accepts(task.traits) or threading.get_ident() != self._thread:
            return
        due = min(_SHARES[task.workspace.engine.name] * (now - self._began) - self._spent, _LONGEST_STEP)
        if due > 0:
            from zermelo.engine.program import Program

            self._steps = self._steps or _steps(task, Program(task.workspace.rules))
            for _ in self._steps:
                if time.monotonic() > now + due:
                    break
            self._spent += time.monotonic() - now


def after_a_stop(task: RulesTask) -> Outcome[GameSolution]:
    assert task.stop
    proof = task.proof
    if task.whole or (proof.exact and proof.best_moves and not task.traits.loops):
        return Outcome()
    if not is_decided(task) and task.stop is not CTRL_C and _most_gains(task):
        task.workspace.engine.run(task.walk, lambda program: _last_look(task, program))
    return _exactly(task) if is_decided(task) else Outcome()


def _last_look(task: RulesTask, program: "Program") -> None:
    limits = task.limits
    most_nodes = most_seconds = math.inf
    if limits.budget:
        most_nodes = _LAST_SHARE * max(limits.budget, _LEAST_BUDGET)
    if limits.seconds or not limits.budget:
        most_seconds = _LAST_SHARE * max(limits.seconds or DEFAULT_SECONDS, _LEAST_SECONDS)

    nodes, seconds, last = 0, 0.0, time.monotonic()
    for step in _steps(task, program):
        before, last = last, time.monotonic()
        nodes += step
        seconds += min(last - before, _LONGEST_STEP)
        limits.tell("looking for a short win")
        if nodes >= most_nodes or seconds >= most_seconds or limits.ctrl_c.pressed:
            return


def _exactly(task: RulesTask) -> Outcome[GameSolution]:
    win, proof, walk = task.short_win, task.proof, task.walk
    assert win and task.stop
    with walk:
        moves, is_the_winners = walk.rules.moves(walk.state), walk.rules.turn(walk.state) == win.player
    others = proof.best_moves if is_the_winners else moves  # a side that loses the most loses it by every move
    proof.least = proof.most = -win.gain if win.player else win.gain
    proof.best_moves = [win.line[0], *(move for move in others if move != win.line[0])]
    proof.line = _labels(task, win) if task.detail is Detail.LINE else None
    notes = [f"It is a forced win in {_moves_text(win)}."]
    if is_the_winners and not proof.all_moves_tried and task.detail is not Detail.VALUE:
        notes.append(f"There may be more best moves. {task.stop.advice}")
    return proved(task, tuple(notes))


def with_its_win(task: RulesTask, solution: GameSolution) -> GameSolution:
    """An estimate, with any short win. It gives the move only to a winner who has an opponent.

    A lone player's win may be far from the best play, and a loser's longest defence may lose the most.
    """
    win = task.short_win
    if win is None:
        return solution
    line = _labels(task, win)
    note = f"Player {win.player} can force a gain of {brief(win.gain)} or more in {_moves_text(win)}: {' '.join(line)}"
    solution = noted(solution, note)
    with task.walk as walk:
        is_the_winners = walk.rules.turn(walk.state) == win.player
    if solution.alone or not is_the_winners:
        return solution
    return replace(solution, best_moves=tuple(line[:1]), line=tuple(line))


def _labels(task: RulesTask, win: "ShortWin") -> list[str]:
    return task.walk.retrace(win.line).labels()[len(task.walk.steps) :]


def _moves_text(win: "ShortWin") -> str:
    return "1 move" if len(win.line) == 1 else f"{len(win.line)} moves"
