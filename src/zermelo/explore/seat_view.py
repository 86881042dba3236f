"""A game with hidden information, as the page shows it to one seat."""

import contextlib
from collections.abc import Callable, Iterator

from zermelo.analysis.play.deals import Dealer, Hand
from zermelo.explore import captions
from zermelo.explore.jobs import Job, Worker
from zermelo.explore.queries import Query
from zermelo.explore.server import Answer
from zermelo.hidden.sights import IN_EARNEST
from zermelo.hidden.sketching import is_small, sketch
from zermelo.model.errors import InputError, RulesError
from zermelo.model.game import words_of
from zermelo.model.game_tree import Sketch
from zermelo.model.limits import amended
from zermelo.model.numbers import whole
from zermelo.model.results import Detail, GameSolution
from zermelo.report.blocks import figure
from zermelo.solving.solver import Solver

_FAULT = "The rules failed. The message is in the terminal, since it may show what is hidden."


class SeatView:
    def __init__(self, solver: Solver, worker: Worker, tell: Callable[[str], None]) -> None:
        self.rules, self._solver, self._worker, self._tell = solver.rules, solver, worker, tell
        self._words, self._dealer = words_of(solver.rules.game), Dealer(solver.rules, solver.limits.seed)
        self._job = Job(self._solve)
        self._solution: GameSolution | None = None  # of the whole game, so it gives no deal away
        self._sketch: Sketch | None = None

    def position(self, query: Query) -> Answer:
        if query.one("again", False) and self._job.ended.is_set():
            self._job = Job(self._solve)
        work = self._worker.report_on(self._job, query.one("urgent", False))
        seat = whole(query.one("seat", 0), "The seat", 0, self.rules.players - 1)
        has_ended = self._job.ended.is_set()
        hand, solution = self._hand(seat, query), self._solution
        names = list(map(self._words.player, range(self.rules.players)))
        return {
            "work": work,
            "shown": f"You see: {hand.sight or 'nothing'}" if hand.moves or hand.sight else "",
            "turn": _turn(hand, has_ended),
            "headline": f"The whole game: {captions.headline(solution, names)}" if solution else "",
            "notes": captions.notes(solution),
            "menus": [self._menu(hand, seat)] if hand.moves else [],
            "history": self._history(hand, seat),
            "tree": self._sketch is not None,
        }

    def reply(self, query: Query) -> Answer:
        raise InputError("With hidden information, the other seats have always answered already.")

    def sketch(self, query: Query) -> Sketch | None:
        return self._sketch

    @contextlib.contextmanager
    def _discreetly(self) -> Iterator[None]:
        try:
            yield
        except RulesError as error:
            self._tell(str(error))
            raise RulesError(_FAULT) from None

    def _solve(self) -> None:
        with self._discreetly():
            self._solve_and_draw()

    def _solve_and_draw(self) -> None:
        solver = self._solver
        solver.forget()
        walk = solver.walk()
        outcome = solver.outcome(walk, Detail.VALUE)
        if outcome.solution and outcome.answers:  # even play that was stopped short can be played against
            self._solution = amended(outcome.solution, _words=self._words)
            self._dealer.answers = outcome.answers
        solver.delivered(outcome)
        if is_small(walk, solver.limits.afresh()):
            self._sketch = sketch(walk, outcome.answers, solver.limits.afresh())

    def _hand(self, seat: int, query: Query) -> Hand:
        with self._discreetly():
            return self._dealer.hand(seat, query.one("deal", 0), query.texts("moves"), query.one("random", False))

    def _menu(self, hand: Hand, seat: int) -> Answer:
        advice, status = hand.advice or {}, self._solution.status if self._solution else ""
        rows = []
        for label in sorted(hand.moves, key=lambda label: -advice.get(label, 0)):
            row = {"label": label, "move": self._words.move(label)}
            if advice:
                is_used = label in advice
                row |= {"share": captions.share(advice[label]) if is_used else "never", "status": status}
                row["tone"] = "good" if is_used and advice[label] >= IN_EARNEST * max(advice.values()) else ""
            rows.append(row)
        return {"player": seat, "name": "You", "asked": True, "rows": rows, "more": 0}

    def _history(self, hand: Hand, seat: int) -> list[Answer]:
        entries, made = list[Answer](), 0
        for event in hand.events:
            if event.move is None:
                lasting = f" (for {event.turns} turns)" if event.turns > 1 else ""
                entries.append({"text": f"You see: {event.sight}{lasting}", "deciders": []})
            else:
                entries.append({"text": f"You: {self._words.move(event.move)}", "deciders": [seat], "before": made})
                made += 1
        return entries


def _turn(hand: Hand, has_ended: bool) -> str:
    if hand.payoff is not None:
        return f"The game is over. You get {figure(hand.payoff)}."
    if hand.moves:
        return "Your move."
    if has_ended:
        return "The game was not solved, so the others have no best play. Play against a random player."
    return "The others are waiting for the solution."
