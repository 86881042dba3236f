"""A strategy by what has been seen, as a player."""

import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zermelo.hidden.atlas import Atlas, Key
from zermelo.hidden.information_sets import labels_of, places_once_each, seen_by
from zermelo.hidden.strategy import Strategy
from zermelo.model.policy import Choice
from zermelo.model.results import distinct
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.sampling.players import drawn_from


class Tabled:
    """It plays at random where it has no mix."""

    steady = False

    def __init__(self, choices: Mapping[Key, Choice]) -> None:
        self.choices = choices

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels without the rules, and takes them from the first game that it plays."""
        if not isinstance(self.choices, Strategy):
            return Tabled, (self.choices,)
        atlas = Atlas(None, self.choices.atlas.histories, self.choices.atlas.witnesses)  # type: ignore[arg-type]
        return Tabled, (replace(self.choices, atlas=atlas),)

    def under(self, rules: Rules) -> Mapping[Key, Choice]:
        if isinstance(self.choices, Strategy) and self.choices.atlas.rules is None:
            self.choices.atlas.rules = rules
        return self.choices

    def picks(self, walk: Walk, seat: int, menu: list[Any], barred: int, chooser: random.Random) -> list[int]:
        choice = self.under(walk.rules).get((seat, seen_by(walk, seat)))
        mix = choice[seat] if choice else {}
        places = places_once_each(menu)
        odds = [0.0] * len(menu)
        for place, label in zip(places, distinct(labels_of(walk, [menu[place] for place in places]))):
            odds[place] = float(mix.get(label, 0))
        return drawn_from(odds, barred, chooser)
