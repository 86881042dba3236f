"""Pig: roll for points or hold, and a one loses the turn's total."""

from copy import deepcopy
from zermelo import Game, CHANCE


class Pig(Game):
    goal: int = 6

    def start(self):
        return {"scores": [0, 0], "pot": 0, "who": 0, "rolling": False}

    def turn(self, s):
        return CHANCE if s["rolling"] else s["who"]

    def moves(self, s):
        if max(s["scores"]) >= self.goal:
            return []
        if s["rolling"]:
            return range(1, 7)
        if s["pot"] + s["scores"][s["who"]] >= self.goal:
            return ["hold"]
        return ["roll", "hold"] if s["pot"] else ["roll"]

    def weight(self, s, m):
        return 1 / 6

    def play(self, s, m):
        s = deepcopy(s)
        s["rolling"] = m == "roll"
        if m == "hold":
            s["scores"][s["who"]] += s["pot"]
        if m in ("hold", 1):
            s.update(pot=0, who=1 - s["who"])
        elif isinstance(m, int):
            s["pot"] += m
        return s

    def score(self, s):
        return 1 if s["scores"][0] >= self.goal else -1
