"""Sim on five dots: whoever completes a triangle of their own colour loses."""

from itertools import combinations
import zermelo


class Sim(zermelo.Game):
    dots: int = 5

    def start(self):
        return {("A", "B"): "red", ("C", "D"): "blue"}

    def turn(self, edges):
        return len(edges) % 2

    def loser(self, edges):
        for tri in combinations("ABCDEF"[: self.dots], 3):
            colours = {edges.get(e) for e in combinations(tri, 2)}
            if len(colours) == 1 and None not in colours:
                return colours.pop()

    def moves(self, edges):
        if self.loser(edges):
            return []
        return [e for e in combinations("ABCDEF"[: self.dots], 2) if e not in edges]

    def play(self, edges, e):
        return {**edges, e: ["red", "blue"][self.turn(edges)]}

    def score(self, edges):
        return {"red": -1, "blue": 1}.get(self.loser(edges), 0)
