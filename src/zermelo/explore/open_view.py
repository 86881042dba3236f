"""A position of a game with nothing hidden, as the page shows it, from whatever is known so far."""

import functools
import itertools
import math
import random
from collections.abc import Sequence

from zermelo.analysis.play.appraising import Appraiser
from zermelo.analysis.play.opponents import OPPONENTS, mix_of
from zermelo.analysis.play.routes import Halt, Labels, drawn, route
from zermelo.analysis.play.worths import MAX_VALUED, is_bottomless, is_settled
from zermelo.explore import captions
from zermelo.explore.jobs import Job, Worker
from zermelo.explore.queries import Query
from zermelo.explore.server import Answer
from zermelo.model.errors import InputError, suggest
from zermelo.model.game import words_of
from zermelo.model.game_tree import Sketch
from zermelo.model.numbers import approximate, clipped
from zermelo.model.rules import DICE
from zermelo.report.blocks import figure, setting
from zermelo.report.solutions import moves_text
from zermelo.report.state_columns import cells_of
from zermelo.solving.solver import Solver

_LONGEST_SHOWN = 20_000  # characters of a position


class OpenView:
    def __init__(self, solver: Solver, worker: Worker) -> None:
        self.rules, self._worker, self._words = solver.rules, worker, words_of(solver.rules.game)
        self._appraiser, self._chooser = Appraiser(solver), random.Random(solver.limits.seed)
        self._known = self._appraiser.known
        self._jobs: dict[Labels, Job] = {}
        self._route = functools.lru_cache(4)(functools.partial(route, self.rules))

    def position(self, query: Query) -> Answer:
        halts = self._route(query.texts("moves"))
        here, shown = halts[-1], self._shown(halts[-1])
        work = self._work_on(halts, query.one("urgent", False), query.one("again", False))
        solution = self._known.at(here.labels)
        return shown | {
            "work": work,
            "turn": self._turn(here),
            "headline": self._headline(here),
            "chance": self._known.chance or any(DICE in halt.menus for halt in halts),
            "notes": captions.notes(solution),
            "menus": [self._menu(here, player) for player in here.menus],
            "table": self._table(here),
            "history": [self._made(halt, later) for halt, later in itertools.pairwise(halts)],
            "chart": self._chart(halts),
            "tree": here.labels in self._appraiser.sketches,
        }

    def reply(self, query: Query) -> Answer:
        """The labels of one turn: the `picks` that are given, and for the rest what their `players` choose."""
        halts, given, players = self._route(query.texts("moves")), query.named_texts("picks"), query.texts("players")
        here, labels = halts[-1], []
        for player in here.menus:
            if str(player) in given:
                labels.append(here.legal(player, given[str(player)], len(halts)))
                continue
            opponent = players[player] if 0 <= player < len(players) else "best"
            if opponent not in OPPONENTS:
                raise InputError(f'There is no player "{clipped(opponent)}". {suggest(opponent, OPPONENTS)}')
            mix = mix_of(opponent, here, player, self._appraiser)
            if mix is None and not (here.labels in self._jobs and self._jobs[here.labels].ended.is_set()):
                return {"labels": None}
            if mix is None:
                raise InputError("Best play is not known here. Pick a move, or solve again.")
            labels.append(drawn(mix, self._chooser))
        return {"labels": labels}

    def sketch(self, query: Query) -> Sketch | None:
        return self._appraiser.sketches.get(query.texts("moves"))

    def _work_on(self, halts: Sequence[Halt], is_urgent: bool, again: bool) -> Answer:
        labels = halts[-1].labels
        if labels not in self._jobs or (again and self._jobs[labels].ended.is_set()):
            # The worker gets a route of its own, since solvers move along the walks that they are given.
            self._jobs[labels] = Job(lambda: self._appraiser.appraise(route(self.rules, labels)))
        return self._worker.report_on(self._jobs[labels], is_urgent)

    def _shown(self, here: Halt) -> Answer:
        with here.walk as walk:
            if self.rules.has("show"):
                return {"shown": clipped(self.rules.show(walk.state), _LONGEST_SHOWN)}
            state = self.rules.written(walk.state)
            if type(state) in (tuple, list) and all(type(part) in (int, str) for part in state):
                return {"shown": clipped(repr(state), _LONGEST_SHOWN)}
            fields = cells_of(state)
            return {"fields": [[name, clipped(setting(value), 2000)] for name, value in list(fields.items())[:200]]}

    def _name(self, player: int) -> str:
        return "Chance" if player == DICE else self._words.player(player)

    def _turn(self, here: Halt) -> str:
        if not here.menus:
            return "The game is over."
        if len(here.menus) > 1:
            return "A simultaneous turn."
        return "A chance turn." if DICE in here.menus else f"{self._name(*here.menus)} to move."

    def _headline(self, here: Halt) -> str:
        names, solution = list(map(self._name, range(self.rules.players))), self._known.at(here.labels)
        if not here.menus:
            with here.walk as walk:
                payoffs = self.rules.payoffs(walk.state)
            return ", ".join(f"{name} gets {figure(payoff)}" for name, payoff in zip(names, payoffs)) + "."
        if solution is None:
            return ""
        sentences = [captions.headline(solution, names)]
        if here.labels in self._known.endless:
            sentences.append("It never ends.")
        elif solution.distance:
            sentences.append(f"It ends in {moves_text(solution.distance)}.")
        if solution.grundy is not None:
            sentences.append(f"The Grundy value is {solution.grundy:,}.")
        return " ".join(sentences)

    def _menu(self, here: Halt, player: int) -> Answer:
        shares = here.odds() if player == DICE else (self._known.mixes(here) or {}).get(player, {})
        labels = list(shares) if player == DICE else self._known.ranked(here, player)
        rows = [self._row(here, player, label) for label in labels[:MAX_VALUED]]
        for row in rows if shares else ():
            row["share"] = captions.share(shares[row["label"]]) if row["label"] in shares else "never"
        if player != DICE and len(here.menus) == 1:
            self._mark_the_best(here, player, rows)
        return {
            "player": player,
            "name": self._name(player),
            "for": self._name(max(player, 0)),
            "asked": here.asks(player),
            "rows": rows,
            "more": len(labels) - len(rows),
        }

    def _row(self, here: Halt, player: int, label: str) -> Answer:
        known = self._known
        worth, loss = known.worth_of_pick(here, player, label), known.loss(here, player, label)
        is_a_duel = known.zero_sum and not known.lucky and player != DICE
        result, tone = captions.result(worth, is_a_duel)
        if worth and not is_a_duel and player != DICE and is_settled(known.at(here.labels)):
            tone = "bad" if loss else "good" if worth.is_close else ""
        if is_bottomless(known.at((*here.labels, label))):
            result, tone = "may lose without limit", "bad"
        return {
            "label": label,
            "move": self._words.move(label),
            "result": result,
            "tone": tone,
            "status": worth.status if worth else "",
            "cost": "" if is_a_duel else captions.cost(loss),
            "distance": self._distance((*here.labels, label)) if len(here.menus) == 1 else "",
        }

    def _distance(self, labels: Labels) -> str:
        """Counting the move itself."""
        after = self._known.at(labels)
        if labels in self._known.endless:
            return "never"
        if after is None or after.distance is None or self._known.lucky:
            return ""
        return moves_text(after.distance + 1)

    def _mark_the_best(self, here: Halt, player: int, rows: list[Answer]) -> None:
        solution = self._known.at(here.labels)
        if solution is not None and is_settled(solution):
            chosen = set(solution.best_moves or ())
            for row in rows:
                is_proved = row["status"] == solution.status == "exact"
                is_chosen = row["label"] in chosen and solution.seed is None  # a seed means that it was sampled
                if (is_proved or is_chosen) and not self._known.loss(here, player, row["label"]):
                    row["mark"] = "best" if row["distance"] == rows[0]["distance"] else "keeps the value"
        elif here.labels in self._appraiser.advised:
            rows[0]["mark"] = "seems best"

    def _table(self, here: Halt) -> Answer | None:
        if len(here.menus) != 2 or here.cell_count > MAX_VALUED:
            return None
        mixes = self._known.mixes(here) or {0: {}, 1: {}}
        sides = [
            [{"label": label, "move": self._words.move(label), "used": label in mixes[player]} for label in menu]
            for player, menu in here.menus.items()
        ]
        cells = [[self._cell((*here.labels, row, column)) for column in here.menus[1]] for row in here.menus[0]]
        about = f"What {self._name(0)} gets" + ("" if self._known.zero_sum else f", and then {self._name(1)}")
        return {"about": about, "rows": sides[0], "columns": sides[1], "cells": cells}

    def _cell(self, labels: Labels) -> str:
        worths = [self._known.worth(labels, player) for player in range(1 if self._known.zero_sum else 2)]
        return ", ".join(captions.amount(worth).replace("about ", "~") if worth else "?" for worth in worths)

    def _made(self, halt: Halt, later: Halt) -> Answer:
        picks = halt.picks_towards(later)
        losses = {player: self._known.loss(halt, player, label) for player, label in picks.items()}
        blunders = [f"{self._name(player)} gives away {captions.cost(loss)}" for player, loss in losses.items() if loss]
        has_fallen = is_bottomless(self._known.at(later.labels)) and self._known.worth(halt.labels, 0)
        if has_fallen and DICE not in picks:
            blunders.append(f"{self._name(0)} may now lose without limit")
        return {
            "text": "; ".join(f"{self._name(player)}: {self._words.move(label)}" for player, label in picks.items()),
            "deciders": list(picks),
            "before": len(halt.labels),
            "blunder": "; ".join(blunders),
        }

    def _chart(self, halts: Sequence[Halt]) -> list[Answer]:
        lines = []
        for player in range(1 if self._known.zero_sum else self.rules.players):
            points: list[Answer | None] = []
            for halt in halts:
                worth = self._known.worth(halt.labels, player)
                if worth is None or not math.isfinite(height := approximate(worth.likely)):
                    points.append(None)
                else:
                    text = f"{captions.amount(worth)} ({worth.status})"
                    points.append({"height": height, "proved": worth.is_close, "text": text})
            lines.append({"name": self._name(player), "points": points})
        return lines
