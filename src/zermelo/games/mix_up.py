from typing import NamedTuple

import zermelo


class Bout(NamedTuple):
    health: tuple[int, int]
    attacker: int


class MixUp(zermelo.Game):
    """A fighting game's repeated guess: strike, throw or bait against block, jump or reversal. A knockout pays 1."""

    health: int = 3
    strike_damage: int = 2

    def start(self) -> Bout:
        return Bout((self.health, self.health), 0)

    def turn(self, bout: Bout) -> object:
        return zermelo.TOGETHER

    def choices(self, bout: Bout, player: int) -> tuple[str, ...]:
        if min(bout.health) <= 0:
            return ()
        return ("strike", "throw", "bait") if player == bout.attacker else ("block", "jump", "reversal")

    def resolve(self, bout: Bout, picks: tuple[str, str]) -> Bout:
        attack, defence = picks[bout.attacker], picks[1 - bout.attacker]
        if (attack, defence) == ("strike", "block"):
            return bout
        if (attack, defence) == ("throw", "block"):
            return self.hit(bout, bout.attacker, 1)
        if (attack, defence) in (("strike", "jump"), ("bait", "reversal")):
            return self.hit(bout, bout.attacker, self.strike_damage)
        return self.hit(bout, 1 - bout.attacker, 1 if defence == "reversal" else 0)

    def hit(self, bout: Bout, by: int, damage: int) -> Bout:
        """Whoever wins the exchange attacks next."""
        first, second = bout.health
        return Bout((max(0, first - damage), second) if by else (first, max(0, second - damage)), by)

    def score(self, bout: Bout) -> int:
        return 1 if bout.health[0] > 0 else -1
