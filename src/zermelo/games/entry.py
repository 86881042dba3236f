import zermelo


class Entry(zermelo.Game):
    """A newcomer enters a market or stays out; the incumbent then fights or shares."""

    monopoly: int = 4
    fight_cost: int = 1

    def start(self) -> str:
        return "start"

    def turn(self, stage: str) -> int:
        return 0 if stage == "start" else 1

    def moves(self, stage: str) -> tuple[str, ...]:
        return {"start": ("out", "enter"), "enter": ("fight", "share")}.get(stage, ())

    def play(self, stage: str, move: str) -> str:
        return move

    def payoffs(self, stage: str) -> tuple[int, int]:
        if stage == "out":
            return 0, self.monopoly
        return (1, 1) if stage == "share" else (-self.fight_cost, -self.fight_cost)

    def show(self, stage: str) -> str:
        return "at the start" if stage == "start" else f'after "{stage}"'
