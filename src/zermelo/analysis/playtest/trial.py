"""One playtest from start to end: the players, their games, and then the ladder, the bans and the blunders."""

from collections.abc import Sequence
from dataclasses import replace

from zermelo.analysis.playtest import bans
from zermelo.analysis.playtest.blunders import blunders
from zermelo.analysis.playtest.ladder import climbed
from zermelo.analysis.playtest.lineup import Entrant, Lineup, name_of, seated
from zermelo.analysis.playtest.scorebook import Scorebook
from zermelo.analysis.playtest.venue import Court, Venue
from zermelo.analysis.playtest.written import Written, borrowed_dice
from zermelo.engine.score_range import rough_score_range
from zermelo.model.errors import Interrupted, LimitError
from zermelo.model.limits import CTRL_C, TOO_EXTREME
from zermelo.model.playtests import Playtest
from zermelo.model.results import noted
from zermelo.model.walk import Walk
from zermelo.sampling.coach import rivals
from zermelo.sampling.desk import MAX_PLIES
from zermelo.sampling.players import GREEDY, Player, Senses
from zermelo.sampling.referee import Batch, Fixture, cast_of, seed_of
from zermelo.solving.solver import Solver

DEFAULT_GAMES, MAX_GAMES = 1000, 10**10
REVIEW_SECONDS = 10  # by default, where the best player is needed only to find the blunders of another
_AT_ONCE = 1 << 17  # games


class Trial:
    def __init__(
        self, solver: Solver, walk: Walk, entrants: Sequence[Entrant], games: int, workers: int, scheduler: str | None
    ) -> None:
        self._solver, self._walk, self._games, self._scheduler = solver, walk, games, scheduler
        self._entrants = seated(entrants, walk.rules.players, walk.rules.name)
        self._limits = replace(solver.limits, seconds=0, budget=None, threads=workers)
        self._lineup, self._engine = Lineup(solver, walk, games), solver.workspace.engine
        if self._engine.has_extreme_scores:
            raise LimitError(TOO_EXTREME)
        self._alone = walk.rules.players == 1 or self._engine.seems_alone
        self._book = Scorebook([name_of(entrant) for entrant in self._entrants], rough_score_range(walk.rules))

    def run(self, ladder: bool = False, swaps: bool = True, banning: bool = True, reviews: bool = True) -> Playtest:
        """Raises `Interrupted` at Ctrl-C, with the games so far."""
        reviews = reviews and any(isinstance(entrant, Written) for entrant in self._entrants)
        with self._limits.ctrl_c, borrowed_dice():
            self._prepare(ladder, reviews)
            first = self._play(swaps)
            result = self._result(swaps)
            try:
                if ladder and not self._is_stopped:
                    result = self._with_ladder(result)
                if banning and not self._is_stopped:
                    result = self._with_bans(result, first)
                if reviews and not self._is_stopped:
                    result = self._with_blunders(result)
            except KeyboardInterrupt:
                self._limits.ctrl_c.pressed = True
            if self._is_stopped:
                raise Interrupted(noted(result, CTRL_C.advice))
        return result

    @property
    def stood_in(self) -> bool:
        return self._lineup.stood_in

    @property
    def _is_stopped(self) -> bool:
        return self._limits.ctrl_c.pressed

    def _prepare(self, ladder: bool, reviews: bool) -> None:
        lineup, walk = self._lineup, self._walk
        self._players = {name_of(entrant): lineup.player(entrant) for entrant in self._entrants}
        everyone = list(self._players.values())
        if reviews:
            everyone.append(lineup.best)
        if ladder:
            everyone += lineup.champion.rungs
        if self._is_stopped:
            raise KeyboardInterrupt

        cast, champion = cast_of(everyone), lineup.trained
        if cast.thinks or cast.searches:  # as the coach has it, so that the kernel is built already
            cast = rivals(walk)._replace(greedy=cast.greedy)
        cast = cast._replace(scores_early=GREEDY not in everyone or lineup.scores_early)

        # A player in Python is handed every position by the interpreter, so compiling would only add its own time.
        needs_kernel = cast.thinks or cast.searches or cast.greedy
        is_python = not needs_kernel and any(one.decider and not one.decider.steady for one in self._players.values())
        senses = champion.senses if champion else Senses()
        self._court = Court(None if is_python else self._engine, walk, cast, senses, self._limits)
        self._venue = Venue(self._court, self._limits, self._scheduler, lineup.travels)
        seed, longest = seed_of(self._limits.seed, "playtest"), champion.longest if champion else MAX_PLIES
        self._fixture = Fixture(self._seated(self._book.seatings[0]), seed, longest, counting=True)

    def _seated(self, names: Sequence[str]) -> tuple[Player, ...]:
        return tuple(self._players[name] for name in names)

    def _play(self, swaps: bool) -> Batch:
        """Gives the first games, for the bans to be compared with."""
        book, fixtures = self._book, [self._fixture]
        if swaps:
            for names in book.seatings[1:]:
                fixtures.append(self._fixture._replace(players=self._seated(names), counting=False))

        firsts: list[Batch] = []
        for start in range(0, self._games, _AT_ONCE):
            games = range(start, min(start + _AT_ONCE, self._games))
            batches = self._venue.played(fixtures, games, f"playing: {start:,} of {self._games:,} games")
            book.add(batches)
            firsts = firsts or batches[:1]
            if self._is_stopped:
                break
        if not book.games:
            raise KeyboardInterrupt
        return firsts[0]

    def _result(self, swaps: bool) -> Playtest:
        book = self._book
        seats, lengths = book.seats(), book.lengths.spread()

        notes = list(self._lineup.notes)
        if self._court.engine:
            notes += self._engine.notes
        if book.endless:
            notes.append(
                f"{book.endless:,} of the games ran past {self._fixture.longest:,} moves. They count as endless, and "
                "are in no mean, except that a ban counts them as paying only their rewards."
            )
        spreads = (lengths, *(seat.scores for seat in seats))
        if lengths and book.games > 1 and all(len(one.counts) == 1 for one in spreads if one):
            notes.append("Every game had the same length and result, so more games of these players say nothing new.")

        return Playtest(
            status="estimated",
            method="games between the players",
            notes=tuple(notes),
            games=book.games,
            endless=book.endless,
            seats=seats,
            lengths=lengths,
            edge=book.edge() if swaps and not self._alone else None,
            players=book.players() if swaps and not self._alone else (),
            moves=bans.uses(book.moves, {}),
            seed=self._limits.seed,
            engine=self._court.engine_name,
            alone=self._alone,
        )

    def _with_ladder(self, result: Playtest) -> Playtest:
        rungs = climbed(self._venue, self._fixture, self._lineup.champion, self._games, self._alone)
        return replace(result, ladder=tuple(rungs))

    def _with_bans(self, result: Playtest, first: Batch) -> Playtest:
        counts, notes = self._book.moves, result.notes
        moves, taken = bans.most_taken(counts), sum(one.taken > 0 for one in result.moves)
        if not moves:
            return result
        length: float = MAX_PLIES
        if result.lengths:
            length = result.lengths.mean + self._fixture.longest * result.endless / result.games
        games = bans.games_a_ban(self._fixture.players, self._games, length, len(moves), result.engine == "compiled")
        if taken > len(moves):
            notes += (f"Of the {taken:,} moves that were taken, the {len(moves)} most common were tried for a ban.",)
        losses = bans.ban_losses(self._venue, self._fixture, first, moves, games)
        return replace(result, moves=bans.uses(counts, losses), notes=notes)

    def _with_blunders(self, result: Playtest) -> Playtest:
        lineup = self._lineup
        found = blunders(self._court, self._fixture, self._games, lineup.best, lineup.best_status, self._limits)
        return replace(result, blunders=found)
