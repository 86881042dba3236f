"""The built-in games, each written through the same interface as a user's."""

RULES = (
    "tic-tac-toe",
    "nim",
    "kalah",
    "connect-four",
    "stones",
    "card-duel",
    "dice-duel",
    "pig",
    "centipede",
    "entry",
    "goofspiel",
    "tian-ji",
    "pursuit",
    "mix-up",
    "kuhn-poker",
    "leduc-poker",
    "auction",
)
