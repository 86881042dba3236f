"""Random games with hidden information, and their payoffs and best replies by brute force."""

import itertools
import random
from fractions import Fraction

import zermelo

LUCK = {"a": Fraction(2, 3), "b": Fraction(1, 3)}
DEPTH = 4


class Secrets(zermelo.Game):
    """Two moves a position. What is done at each depth, who sees it, and the payoffs all come from the seed."""

    seed: int = 0
    seats: int = 2
    paid_as: str = "zero-sum"  # or "team", or "any"
    ragged: bool = False  # some lines end early, and at some positions all is shown, which makes subgames
    open: bool = False

    def __init__(self, **values):
        super().__init__(**values)
        chooser, self.players = random.Random(self.seed), self.seats
        self.movers = [
            chooser.choice([*range(self.seats), *range(self.seats * self.ragged), None]) for _ in range(DEPTH)
        ]
        self.shown = [[self.open or chooser.random() < 0.4 for _ in range(self.seats)] for _ in self.movers]
        self.paid, self.public = {}, set()
        for state in (one for depth in range(1, DEPTH + 1) for one in itertools.product("ab", repeat=depth)):
            if len(state) == DEPTH or (self.ragged and chooser.random() < 0.25):
                paid = [chooser.randint(-2, 2) for _ in range(self.seats)]
                zero_sum = (paid[0], -paid[0]) if self.seats == 2 else paid
                self.paid[state] = tuple({"zero-sum": zero_sum, "team": paid[:1] * self.seats}.get(self.paid_as, paid))
            elif self.ragged and chooser.random() < 0.25:
                self.public.add(state)

    def start(self):
        return ()

    def turn(self, state):
        return zermelo.CHANCE if self.movers[len(state)] is None else self.movers[len(state)]

    def moves(self, state):
        return "" if state in self.paid else "ab"

    def weight(self, state, move):
        return 2 if move == "a" else 1

    def play(self, state, move):
        return (*state, move)

    def sees(self, state, player):
        if state in self.public:
            return "all " + "".join(state)
        return state[-1] if state and self.shown[len(state) - 1][player] else None

    def payoffs(self, state):
        return self.paid[state]


def seen(game, state, player):
    """The key of `policy`, as the manual gives it."""
    sights = [None]
    for depth, move in enumerate(state):
        sights += [move] if game.movers[depth] == player else []
        sights.append(game.sees(state[: depth + 1], player))
    return player, tuple(sights)


def positions(game, state=()):
    """Those that are not final."""
    if state not in game.paid:
        yield state
        for move in "ab":
            yield from positions(game, (*state, move))


def information_sets(game):
    found = {}
    for state in positions(game):
        if (mover := game.movers[len(state)]) is not None:
            found.setdefault(seen(game, state, mover), []).append(state)
    return found


def pure_profiles(game):
    keys = list(information_sets(game))
    return (dict(zip(keys, picks)) for picks in itertools.product([{"a": 1}, {"b": 1}], repeat=len(keys)))


def odds_at(game, mixes, state):
    mover = game.movers[len(state)]
    return LUCK if mover is None else mixes[seen(game, state, mover)]


def earned(game, mixes, state=()):
    if state in game.paid:
        return game.paid[state]
    odds = odds_at(game, mixes, state)
    paid = [[share * one for one in earned(game, mixes, (*state, move))] for move, share in odds.items()]
    return tuple(map(sum, zip(*paid)))


def best_reply(game, mixes, player, states, fixed=None):
    """The most that a player can earn from some weighted positions that look alike, perhaps with their move fixed."""
    ended = sum(chance * game.paid[state][player] for state, chance in states.items() if state in game.paid)
    states = {state: chance for state, chance in states.items() if state not in game.paid}
    if not states:
        return ended
    totals = []
    for own in (fixed or "ab") if game.movers[len(next(iter(states)))] == player else [None]:
        groups = {}
        for state, chance in states.items():
            for move, share in ({own: 1} if own else odds_at(game, mixes, state)).items():
                groups.setdefault(seen(game, (*state, move), player), {})[(*state, move)] = chance * share
        totals.append(sum(best_reply(game, mixes, player, group) for group in groups.values()))
    return ended + max(totals)


def regret_from(game, mixes, state=()):
    paid = earned(game, mixes, state)
    return max(best_reply(game, mixes, player, {state: 1}) - paid[player] for player in range(game.seats))


def subgame_roots(game):
    sets = information_sets(game).values()
    return [
        root
        for root in positions(game)
        if all(len({state[: len(root)] == root for state in states}) == 1 for states in sets)
    ]


def mixes_of(solution):
    return {key: choice[key[0]] for key, choice in solution.policy.items()}
