"""Long match logs, and a tournament in which few pairs met."""

import itertools
import random
import sys
import tempfile
from pathlib import Path

import pandas

import zermelo
from benchmarks.racing import fact, process, race, report, timed

LAYOUTS = {
    "player 1,player 2,winner": lambda number, one, other, won: f"{one},{other},{one if won else other}",
    "id,date,player_a,deck_a,player_b,deck_b,result": lambda number, one, other, won: (
        f"{number},2025-{number % 12 + 1:02}-{number % 28 + 1:02},seat {number % 4999},{one},"
        f"seat {number % 4993},{other},{'W' if won else 'L'}"
    ),
}


def written(path, header, pairs):
    """A log of those pairs of decks, whose strengths differ. The result is how often the first deck won."""
    chooser, wins = random.Random(0), 0
    strengths = [chooser.gauss(0, 0.3) for _ in range(200)]
    with open(path, "w") as file:
        print(header, file=file)
        for number, (one, other) in enumerate(pairs):
            won = chooser.gauss(0, 1) < strengths[one] - strengths[other]
            wins += won if one == 0 else not won if other == 0 else 0
            print(LAYOUTS[header](number, f"Deck {one}", f"Deck {other}", won), file=file)
    return wins


def wins_of_the_first_deck(table):
    first, matches = table.actions[0].index("Deck 0"), table.source.matches
    return sum(counts[pair.index(first)] for pair, counts in matches.items() if first in pair)


def reading(folder):
    chooser = random.Random(1)
    for header, decks in zip((*LAYOUTS, next(iter(LAYOUTS))), (30, 30, 200)):
        pairs, times = [chooser.sample(range(decks), 2) for _ in range(1_000_000)], {}
        for count in (100_000, 1_000_000):
            wins = written(path := folder / "log.csv", header, pairs[:count])
            (times[count], table), (theirs, _) = race(lambda: zermelo.load(path), lambda: pandas.read_csv(path), 3)
            assert wins_of_the_first_deck(table) == wins
        work = f"a million matches of {decks} decks, {header.count(',') + 1} columns"
        report(work, times[1_000_000], "pandas.read_csv", theirs, 1 / 5)
        memory = process(sys.executable, "-c", f"import zermelo; zermelo.load({str(path)!r})")[1]
        growth = times[1_000_000] / times[100_000]
        fact(work, f"{memory} MiB, and {growth:.1f} times a tenth of them", memory <= 500 and growth <= 12)


def tournaments(folder):
    chooser = random.Random(2)
    met = chooser.sample(list(itertools.combinations(range(200), 2)), 995)
    for most in (1, 6, 60):
        pairs = [pair for pair in met for _ in range(chooser.randint(1, most))]
        written(path := folder / "log.csv", next(iter(LAYOUTS)), pairs)
        seconds, found = timed(lambda: zermelo.balance(zermelo.load(path)))
        is_whole = found.status == "exact" and not any("Time ran out" in note for note in found.notes)
        fact(f"`balance`, 200 decks, 5% of pairs played up to {most} times", f"{seconds:.1f} s", is_whole)


def main():
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder))
        tournaments(Path(folder))
