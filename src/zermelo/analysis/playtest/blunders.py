"""Where a user's player loses most against the best one, among the decisions of its first games."""

import random
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from zermelo.analysis.playtest.perfect import Perfect
from zermelo.analysis.playtest.venue import Court
from zermelo.analysis.playtest.written import Written
from zermelo.hidden.information_sets import labels_of, seen_by
from zermelo.hidden.phrasing import Phrasing
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.playtests import Blunder
from zermelo.model.results import Status
from zermelo.model.walk import Walk
from zermelo.sampling.confidence import Mean
from zermelo.sampling.players import Decider, Kind, Player
from zermelo.sampling.referee import Fixture, joined

SHOWN = 10
_GAMES, _DECISIONS = 500, 2000  # that are looked at, at most
_EFFORT, _NEGLIGIBLE = 2, 1e-9  # the judge thinks so many times as long as it does in play
_PLAYOUTS, _PLIES, _MOST_PLAYED_OUT = 32, 1000, 100_000  # for one decision; in one playout; moves in all
_SUSPECTS, _QUICK_SEARCH = 2 * SHOWN, 2000  # decisions that are played out; units of effort
_CONFIRMING = {"compiled": 400, "interpreted": 24}  # games from each move


@dataclass
class _Decision:
    player: str
    seat: int
    menu: list[Any]
    pick: int
    walks: list[Walk] = field(default_factory=list)  # one for each time that it was made


class _Suspect(NamedTuple):
    decision: _Decision
    better: int
    loss: float


Judge = Callable[[_Decision], tuple[int, float]]  # a better pick, and by how much


class _Recorded:
    steady = False

    def __init__(self, written: Written, decisions: dict[Hashable, _Decision]) -> None:
        self._written, self._decisions = written, decisions

    def picks(self, walk: Walk, seat: int, menu: list[Any], barred: int, chooser: random.Random) -> list[int]:
        (pick,) = self._written.picks(walk, seat, menu, barred, chooser)
        key = seat, seen_by(walk, seat) if walk.rules.hidden else walk.state, labels_of(walk, menu)[pick]
        self._decisions.setdefault(key, _Decision(self._written.name, seat, menu, pick)).walks.append(walk.copy())
        return [pick]


def blunders(
    court: Court, fixture: Fixture, games: int, best: Player, status: Status, limits: Limits
) -> tuple[Blunder, ...]:
    """The largest losses first. Where something is hidden, those that lose most over all the games."""
    decisions = _decisions_made(court, fixture, games, limits)

    hidden = court.walk.rules.hidden
    judge = _by_playouts(best, limits.seed) if hidden else _by_worths(court, fixture, best)
    suspects = []
    for decision in sorted(decisions, key=lambda one: -len(one.walks)):
        if limits.stop("reviewing games"):
            break
        better, loss = judge(decision)
        if loss > _NEGLIGIBLE:
            suspects.append(_Suspect(decision, better, loss))
    if not hidden and not isinstance(best.decider, Perfect):
        suspects = list(_confirmed(suspects, court, fixture, best, limits))
    found = [_described(*one, "estimated" if hidden else status) for one in suspects]
    found.sort(key=lambda one: (-round(one.loss * (one.times if hidden else 1), 9), -one.times, len(one.moves)))
    return tuple(found[:SHOWN])


def _decisions_made(court: Court, fixture: Fixture, games: int, limits: Limits) -> list[_Decision]:
    """Play the first games again, and note what the user's players do."""
    decisions: dict[Hashable, _Decision] = {}
    players = tuple(
        Player(Kind.ASKED, decider=_Recorded(one.decider, decisions)) if isinstance(one.decider, Written) else one
        for one in fixture.players
    )
    for game in range(min(games, _GAMES)):
        if sum(len(one.walks) for one in decisions.values()) > _DECISIONS or limits.stop("reviewing games"):
            break
        court.played(fixture._replace(players=players, counting=False), range(game, game + 1))
    return list(decisions.values())


def _by_worths(court: Court, fixture: Fixture, best: Player) -> Judge:
    advisers = fixture._replace(players=(replace(best, effort=_EFFORT * best.effort),) * len(fixture.players))

    def judge(decision: _Decision) -> tuple[int, float]:
        walk, seat, menu = decision.walks[0], decision.seat, decision.menu
        if isinstance(best.decider, Perfect):
            worths = best.decider.worths(walk, seat, menu)
            better = worths.index(max(worths))
        else:
            worths, odds = court.using(lambda tournament: tournament.referee.advice(advisers, walk, seat, len(menu)))
            better = odds.index(max(odds))
        return better, worths[better] - worths[decision.pick]

    return judge


def _confirmed(
    suspects: list[_Suspect], court: Court, fixture: Fixture, best: Player, limits: Limits
) -> Iterator[_Suspect]:
    """Learnt values can be far out in positions that self-play never met, so the worst are put to the test of play.

    At a simultaneous turn the learnt loss stands.
    """
    quick = replace(best, effort=0 if best.network else min(best.effort, _QUICK_SEARCH))
    fixture = fixture._replace(players=(quick,) * len(fixture.players), counting=False)
    games = range(_CONFIRMING[court.engine_name])
    for suspect in sorted(suspects, key=lambda one: -one.loss)[:_SUSPECTS]:
        decision, walk = suspect.decision, suspect.decision.walks[0]
        if limits.stop("reviewing games"):
            return
        if walk.rules.together(walk.state):
            yield suspect
            continue
        better, played = (
            joined(court.at(walk.after(decision.menu[pick])).played(fixture, games)).payoffs[:, decision.seat]
            for pick in (suspect.better, decision.pick)
        )
        loss = Mean()
        loss.add(better - played)
        if loss.interval(_SUSPECTS)[0] > _NEGLIGIBLE:
            yield suspect._replace(loss=loss.mean)


def _by_playouts(best: Player, seed: int) -> Judge:
    """The best player goes on from both picks, on the same dice. Only a loss of over two standard errors counts."""
    decider, left = best.decider, _MOST_PLAYED_OUT
    assert decider

    def judge(decision: _Decision) -> tuple[int, float]:
        nonlocal left
        first, seat, chooser = decision.walks[0], decision.seat, random.Random(seed)
        liked = [decider.picks(first.copy(), seat, decision.menu, -1, chooser)[0] for _ in range(_PLAYOUTS)]
        better, gaps = max(liked, key=liked.count), list[float]()
        if liked.count(decision.pick) > _PLAYOUTS // 10 or left < 0:
            return better, 0.0
        labels = labels_of(first, decision.menu)
        for number, walk in enumerate(decision.walks[: 4 * _PLAYOUTS]):
            both = [labels[better], labels[decision.pick]]
            (could_get, plies), (got, other_plies) = _played_out(walk, decider, seat, both, seed + number)
            gaps.append(could_get - got)
            left -= plies + other_plies
        mean = sum(gaps) / len(gaps)
        variance = sum((gap - mean) ** 2 for gap in gaps) / max(len(gaps) - 1, 1)
        return better, mean if len(gaps) > 4 and mean**2 > 4 * variance / len(gaps) else 0.0

    return judge


def _played_out(start: Walk, decider: Decider, seat: int, labels: list[str], seed: int) -> Iterator[tuple[float, int]]:
    """After each of these picks: what the seat gets, and the number of moves."""
    rules = start.rules
    for label in labels:
        dice, chooser = random.Random(seed), random.Random(seed + 1)
        with start.copy() as walk:
            while (moves := rules.moves(walk.state)) and len(walk.steps) < len(start.steps) + _PLIES:
                picks = {
                    player: menu[chooser.choice(decider.picks(walk, player, menu, -1, chooser))]
                    for player, menu in rules.deciders(walk.state, moves)
                }
                if len(walk.steps) == len(start.steps):
                    menu = dict(rules.deciders(walk.state, moves))[seat]
                    picks[seat] = dict(zip(labels_of(walk, menu), menu)).get(label, picks[seat])
                walk.push_picks([*picks.values()], dice, moves)
            yield 0.0 if moves else approximate(rules.payoffs(walk.state)[seat]), len(walk.steps) - len(start.steps)


def _described(decision: _Decision, better: int, loss: float, status: Status) -> Blunder:
    walk, seat = min(decision.walks, key=lambda one: len(one.steps)), decision.seat
    labels, rules = labels_of(decision.walks[0], decision.menu), walk.rules
    with walk:
        position = Phrasing(rules).history(seen_by(walk, seat)) if rules.hidden else rules.show(walk.state)
    moves, times = tuple(walk.labels()), len(decision.walks)
    return Blunder(decision.player, seat, moves, position, labels[decision.pick], labels[better], loss, times, status)
