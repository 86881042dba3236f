"""Mu Torere: slide around an eight-pointed star until someone is blocked."""

import zermelo


class MuTorere(zermelo.Game):
    def start(self):
        return "WWWWBBBB.", "W"

    def turn(self, s):
        return int(s[1] == "B")

    def moves(self, s):
        board, me = s
        gap = board.find(".")
        result = []
        for i, piece in enumerate(board):
            if piece != me:
                continue
            near = [(i - 1) % 8, (i + 1) % 8]
            if i == 8 or gap in near or (gap == 8 and any(board[j] != me for j in near)):
                result.append(i)
        return result

    def play(self, s, i):
        cells = list(s[0].replace(".", s[1]))
        cells[i] = "."
        return "".join(cells), s[1].translate(str.maketrans("WB", "BW"))

    def score(self, s):
        return -1 if s[1] == "W" else 1
