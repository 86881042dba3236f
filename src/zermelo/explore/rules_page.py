"""The page of a game that has rules: the game under the parameters that are asked for, and the work on it."""

import functools
from collections.abc import Callable, Mapping
from typing import Protocol

from zermelo.api import solver_for
from zermelo.explore.jobs import Worker
from zermelo.explore.open_view import OpenView
from zermelo.explore.queries import Query
from zermelo.explore.seat_view import SeatView
from zermelo.explore.server import Answer
from zermelo.explore.tuning import described, tuned
from zermelo.model.enforcing import enforced
from zermelo.model.errors import RulesError
from zermelo.model.game import Game, words_of
from zermelo.model.game_tree import Sketch
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules, located
from zermelo.report.canvas import svg_of
from zermelo.report.tree_picture import tree_panel

_KEPT = 2  # settings of the parameters whose solutions stay in memory


class View(Protocol):
    rules: Rules

    def position(self, query: Query) -> Answer: ...

    def reply(self, query: Query) -> Answer: ...

    def sketch(self, query: Query) -> Sketch | None: ...


class RulesPage:
    def __init__(self, game: Game, title: str, limits: Limits, saved: str | None, tell: Callable[[str], None]) -> None:
        """`tell` is for what the page must not hear. Rules or a saved file that cannot be used are refused here."""
        self._game, self._title, self._saved, self._tell = game, title, saved, tell
        self._worker = Worker(limits)
        self._view_of = functools.lru_cache(_KEPT)(self._new_view)
        with enforced(limits):
            self._view_of(())

    @property
    def questions(self) -> Mapping[str, Callable[[Query], Answer]]:
        return {
            "game": self._introduction,
            "position": self._asking(lambda view, query: _about(view.rules) | view.position(query)),
            "reply": self._asking(lambda view, query: view.reply(query)),
            "tree": self._asking(_tree),
            "stop": self._stop,
        }

    def close(self) -> None:
        self._worker.close()

    def _new_view(self, settings: tuple[tuple[str, str], ...]) -> View:
        game = tuned(self._game, dict(settings))
        solver = solver_for(game, self._worker.limits, None if settings else self._saved)
        return SeatView(solver, self._worker, self._tell) if solver.rules.hidden else OpenView(solver, self._worker)

    def _asking(self, answer: Callable[[View, Query], Answer]) -> Callable[[Query], Answer]:
        def asked(query: Query) -> Answer:
            try:
                with enforced(self._worker.limits):
                    return answer(self._view_of(tuple(sorted(query.named_texts("set").items()))), query)
            except (SystemExit, KeyboardInterrupt) as error:  # on this thread, only the rules can have raised it
                raise RulesError(located(error, "The rules")) from None

        return asked

    def _introduction(self, _: Query) -> Answer:
        return {"kind": "rules", "title": self._title, "parameters": described(self._game)}

    def _stop(self, _: Query) -> Answer:
        self._worker.stop()
        return {}


def _about(rules: Rules) -> Answer:
    return {"players": list(map(words_of(rules.game).player, range(rules.players))), "hidden": rules.hidden}


def _tree(view: View, query: Query) -> Answer:
    root, rules = view.sketch(query), view.rules
    if root is None:
        return {"svg": None}
    return {"svg": svg_of([[tree_panel("The chosen moves are in bold", root, words_of(rules.game), rules.players)]])}
