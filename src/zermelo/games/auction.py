from fractions import Fraction
from typing import NamedTuple

import zermelo


class Sale(NamedTuple):
    values: tuple[int, ...]
    bids: tuple[int, ...]


class Auction(zermelo.Game):
    """Two sealed bids. Each bidder privately draws a value from 1 to `top`, and bids up to it; a tie is a coin toss."""

    top: int = 3
    second_price: bool = False  # whether the winner pays the other bid in place of their own

    def start(self) -> Sale:
        return Sale((), ())

    def turn(self, sale: Sale) -> object:
        return zermelo.CHANCE if len(sale.values) < 2 else zermelo.TOGETHER

    def moves(self, sale: Sale) -> range:
        return range(1, max(1, self.top) + 1)

    def play(self, sale: Sale, value: int) -> Sale:
        return Sale((*sale.values, value), ())

    def choices(self, sale: Sale, player: int) -> range:
        return range(0 if sale.bids else sale.values[player] + 1)

    def resolve(self, sale: Sale, bids: tuple[int, ...]) -> Sale:
        return Sale(sale.values, bids)

    def payoffs(self, sale: Sale) -> list[Fraction]:
        high = max(sale.bids)
        price = min(sale.bids) if self.second_price else high
        return [
            Fraction((value - price) * (bid == high), sale.bids.count(high))
            for value, bid in zip(sale.values, sale.bids)
        ]

    def sees(self, sale: Sale, player: int) -> str:
        return f"value {sale.values[player]}" if player < len(sale.values) else ""
