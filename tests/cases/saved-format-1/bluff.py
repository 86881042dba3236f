import zermelo


class Bluff(zermelo.Game):
    """Player 0 sees a card, and folds or bets. Player 1 then folds or calls."""

    def start(self):
        return ()

    def turn(self, moves):
        return len(moves) - 1 if moves else zermelo.CHANCE

    def moves(self, moves):
        return [] if "fold" in moves else [["high", "low"], ["fold", "bet"], ["fold", "call"], []][len(moves)]

    def play(self, moves, move):
        return (*moves, move)

    def sees(self, moves, player):
        return moves[player:]

    def score(self, moves):
        if "fold" in moves:
            return -1 if len(moves) == 2 else 1
        return 2 if moves[0] == "high" else -2
