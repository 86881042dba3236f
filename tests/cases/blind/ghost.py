"""Ghost for three players with a small dictionary: finishing a word loses."""

import string
import zermelo

WORDS = "bake baker bald ballot band banjo cable cactus camel candle cards dance darts dealer dice domino".split()


class Ghost(zermelo.Game):
    players = 3

    def start(self):
        return ""

    def turn(self, text):
        return len(text) % self.players

    def moves(self, text):
        if text in WORDS:
            return []
        return (c for c in string.ascii_lowercase if any(w.startswith(text + c) for w in WORDS))

    def play(self, text, c):
        return text + c

    def payoffs(self, text):
        result = [0.5] * self.players
        result[(len(text) - 1) % self.players] = -1
        return result
