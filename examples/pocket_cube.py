"""The 2x2x2 cube. One corner stays put, and any turn of one of the three other faces is a move."""

import zermelo

# For each face: the corner that comes to each place in a quarter turn, and how far it is twisted on the way.
FACES = {
    "U": ((3, 0, 1, 2, 4, 5, 6), (0, 0, 0, 0, 0, 0, 0)),
    "R": ((4, 1, 2, 0, 6, 5, 3), (2, 0, 0, 1, 1, 0, 2)),
    "F": ((1, 5, 2, 3, 0, 4, 6), (1, 2, 0, 0, 2, 1, 0)),
}
TURNS = {face + mark: (face, times) for face in FACES for mark, times in (("", 1), ("2", 2), ("'", 3))}
SOLVED = (tuple(range(7)), (0,) * 7)


class PocketCube(zermelo.Game):
    players = 1
    scramble: str = "R U2 F' R2 U F2 U' R F"
    faces: str = "URF"

    def start(self):
        cube = SOLVED
        for move in self.scramble.split():
            cube = self.play(cube, move)
        return cube

    def turn(self, cube):
        return 0

    def moves(self, cube):
        return [] if cube == SOLVED else [move for move in TURNS if move[0] in self.faces]

    def play(self, cube, move):
        face, times = TURNS[move]
        sources, twists = FACES[face]
        corners, turned = cube
        for _ in range(times):
            corners = tuple(corners[source] for source in sources)
            turned = tuple((turned[source] + twist) % 3 for source, twist in zip(sources, twists))
        return corners, turned

    def score(self, cube):
        return 1
