"""Toads and Frogs on a strip of text."""

import re
import zermelo


class Toads(zermelo.Game):
    strip: str = "TTT...FFF"

    def start(self):
        return "T:" + self.strip

    def turn(self, s):
        return "TF".index(s[0])

    def moves(self, s):
        side, row = s.split(":")
        pattern = r"TF?\." if side == "T" else r"\.T?F"
        return [m.span() for m in re.finditer(pattern, row)]

    def play(self, s, move):
        side, row = s.split(":")
        a, b = move
        return f"{'F' if side == 'T' else 'T'}:{row[:a]}{row[a:b][::-1]}{row[b:]}"

    def score(self, s):
        return -1 if s.startswith("T") else 1
