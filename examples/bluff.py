import zermelo


class Bluff(zermelo.Game):
    """Player 0 is dealt a card, and folds or raises. Player 1, who has not seen it, then folds or calls."""

    def start(self):
        return ()  # what has happened so far

    def turn(self, past):
        return zermelo.CHANCE if not past else len(past) - 1

    def moves(self, past):
        if "fold" in past:
            return []
        return [["high", "low"], ["fold", "raise"], ["fold", "call"], []][len(past)]

    def play(self, past, move):
        return (*past, move)

    def sees(self, past, player):
        visible = past if player == 0 else past[1:]
        return " ".join(visible) or None

    def score(self, past):
        if past[-1] == "fold":
            return -1 if len(past) == 2 else 1
        return 2 if past[0] == "high" else -2
