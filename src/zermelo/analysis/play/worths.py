"""What is known of a game's positions, and what follows from that for the moves between them."""

import math
from fractions import Fraction
from typing import NamedTuple

from zermelo.analysis.play.routes import Halt, Labels, Picks, joint_picks
from zermelo.model.limits import amended
from zermelo.model.numbers import approximate
from zermelo.model.policy import hurrying
from zermelo.model.results import GameSolution, Shares, Status
from zermelo.model.rules import DICE
from zermelo.solving.estimating import kept_within, narrowest

MAX_VALUED = 2500  # moves of one position, or cells of its table
_CLOSE = Fraction(1, 10**9)
_BY_CERTAINTY: tuple[Status, ...] = ("estimated", "bounded", "exact")


class Worth(NamedTuple):
    """What one player gets. `least` and `most` are proved, and None where nothing is."""

    status: Status
    likely: Fraction
    least: Fraction | None
    most: Fraction | None

    @property
    def is_close(self) -> bool:
        return are_close(self.least, self.most)


def is_bottomless(solution: GameSolution | None) -> bool:
    """Whether a lone player may have to pay for ever, so that the position has no value."""
    return solution is not None and solution.estimate == -math.inf


def is_settled(solution: GameSolution | None) -> bool:
    """Exact, or bounded so closely that more work would change no figure in view."""
    if is_bottomless(solution):
        return True
    if solution is None or solution.status != "bounded":
        return solution is not None and solution.status == "exact"
    return are_close(*solution.bounds or (None, None))


def are_close(least: Fraction | None, most: Fraction | None) -> bool:
    return least is not None and most is not None and most - least <= _CLOSE * (1 + abs(most))


class Knowledge:
    """One thread adds to it while others read it, so an entry is only ever replaced whole."""

    def __init__(self, zero_sum: bool) -> None:
        self.zero_sum, self.lucky, self.chance = zero_sum, False, False  # as far as has been seen
        self.endless: set[Labels] = set()  # where best play never ends
        self._solutions: dict[Labels, GameSolution] = {}

    def at(self, labels: Labels) -> GameSolution | None:
        return self._solutions.get(labels)

    def add(self, labels: Labels, found: GameSolution) -> None:
        found, known = amended(found, policy=None), self.at(labels)  # a policy would keep a whole game in memory
        self._solutions[labels] = found if known is None else _merged(known, found)

    def add_distance(self, labels: Labels, moves: int) -> None:
        self._solutions[labels] = amended(self._solutions[labels], distance=moves)

    def worth(self, labels: Labels, player: int) -> Worth | None:
        solution = self.at(labels)
        if solution is None:
            return None
        if solution.value:
            return Worth("exact", solution.value[player], solution.value[player], solution.value[player])

        least, most = solution.bounds or (None, None)
        if is_settled(solution) and least is not None and most is not None:
            likely = (least + most) / 2
        elif solution.estimate is not None and math.isfinite(solution.estimate):
            likely = Fraction(solution.estimate)
        else:
            return None
        if player == 0:
            return Worth(solution.status, likely, least, most)
        return Worth(solution.status, -likely, most and -most, least and -least) if self.zero_sum else None

    def mixes(self, halt: Halt) -> dict[int, Shares] | None:
        """Of a simultaneous turn."""
        solution = self.at(halt.labels)
        if solution is None or not solution.strategy:
            return None
        mixes: dict[int, Shares] = {
            player: {label: share for label, share in solution.strategy[player].items() if label in menu}
            for player, menu in halt.menus.items()
        }
        for player, menu in halt.menus.items():
            if len(menu) == 1:
                mixes[player] = dict.fromkeys(menu, Fraction(1))
        return mixes if all(mixes.values()) else None

    def outcomes(self, halt: Halt, player: int, label: str) -> list[tuple[Picks, Fraction]]:
        """Where a pick can lead, with the chances that the others' mixes give. Empty if those are not known."""
        if len(halt.menus) == 1:
            return [({player: label}, Fraction(1))]
        mixes = self.mixes(halt)
        if mixes is None:
            return []
        mixes[player] = {label: Fraction(1)}
        if math.prod(map(len, mixes.values())) > MAX_VALUED:
            return []
        return joint_picks(mixes)

    def worth_of_pick(self, halt: Halt, player: int, label: str) -> Worth | None:
        """For the player who picks; or of a roll, for player 0."""
        parts = []
        for picks, chance in self.outcomes(halt, player, label):
            worth = self.worth(halt.labels_after(picks), 0 if player == DICE else player)
            if worth is None:
                return None
            parts.append((worth, chance))
        if not parts:
            return None
        here = self.at(halt.labels)
        if len(halt.menus) > 1 and not is_settled(here):  # the others' mixes are then only guesses
            return Worth("estimated", _averaged(parts).likely, None, None)
        return _averaged(parts)

    def loss(self, halt: Halt, player: int, label: str) -> Worth | None:
        """What a pick gives away, where it is proved to give away something."""
        if player == DICE:
            return None
        had, got = self.worth(halt.labels, player), self.worth_of_pick(halt, player, label)
        if had is None or got is None or had.least is None or got.most is None:
            return None
        status, least = _weakest(had.status, got.status), had.least - got.most
        if least <= (0 if status == "exact" else 100 * _CLOSE * (1 + abs(had.least))):
            return None
        return Worth(status, had.likely - got.likely, least, None)

    def ranked(self, halt: Halt, player: int) -> list[str]:
        """A player's picks, the best first: by value, and then the winner hurries and the loser holds out."""
        here, mixes = self.at(halt.labels), self.mixes(halt)
        chosen = {label: place for place, label in enumerate(here.best_moves or ())} if here else {}

        def rank(label: str) -> tuple[object, ...]:
            worth = self.worth_of_pick(halt, player, label)
            value = math.inf if worth is None else -_comparable(worth)
            if mixes:
                return -mixes[player].get(label, 0), value
            return label not in chosen, value, self._wait((*halt.labels, label), player), chosen.get(label, 0)

        return sorted(halt.menus[player], key=rank)

    def _wait(self, labels: Labels, player: int) -> float:
        solution = self.at(labels)
        if solution is None or solution.value is None:
            return 0
        distance = math.inf if solution.distance is None else solution.distance
        return distance if player in hurrying(solution.value) else -distance


def _comparable(worth: Worth) -> Fraction | float:
    """Rounded unless it is exact, so that moves whose close bounds overlap are level."""
    return worth.likely if worth.status == "exact" else float(f"{approximate(worth.likely):.9g}")


def _weakest(*statuses: Status) -> Status:
    return min(statuses, key=_BY_CERTAINTY.index)


def _averaged(parts: list[tuple[Worth, Fraction]]) -> Worth:
    def mean(numbers: list[Fraction | None]) -> Fraction | None:
        weighted = [number * chance for number, (_, chance) in zip(numbers, parts) if number is not None]
        return sum(weighted, Fraction(0)) if len(weighted) == len(parts) else None

    worths = [worth for worth, _ in parts]
    return Worth(
        _weakest(*(worth.status for worth in worths)),
        mean([worth.likely for worth in worths]) or Fraction(0),
        mean([worth.least for worth in worths]),
        mean([worth.most for worth in worths]),
    )


def _merged(known: GameSolution, found: GameSolution) -> GameSolution:
    if is_settled(known) and is_settled(found):
        distance = known.distance if found.distance is None else found.distance
        is_fuller = found.best_moves or found.strategy or not (known.best_moves or known.strategy)
        grundy = known.grundy if found.grundy is None else found.grundy
        return amended(found if is_fuller else known, distance=distance, grundy=grundy)
    if is_settled(known) or is_settled(found):
        return known if is_settled(known) else found

    bounds = narrowest([solution.bounds or (None, None) for solution in (known, found)])
    sampled = found if found.status == "estimated" or known.status != "estimated" else known
    estimate = None if sampled.estimate is None else kept_within(sampled.estimate, bounds)
    return amended(sampled, bounds=bounds, estimate=estimate)
