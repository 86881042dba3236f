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
    "liars-dice",
    "auction",
    "kayles",
    "subtraction",
    "wythoff",
)

# name: what it is, the row player's payoffs, the column player's (None if zero-sum), and both players' actions
TABLES: dict[str, tuple[str, list[list[int]], list[list[int]] | None, tuple[str, ...]]] = {
    "rock-paper-scissors": (
        "Each beats one and loses to one.",
        [[0, -1, 1], [1, 0, -1], [-1, 1, 0]],
        None,
        ("rock", "paper", "scissors"),
    ),
    "prisoners-dilemma": (
        "Defecting always pays, and both lose by it.",
        [[3, 0], [5, 1]],
        [[3, 5], [0, 1]],
        ("cooperate", "defect"),
    ),
    "chicken": (
        "Swerving loses face; if nobody does, both crash.",
        [[0, -1], [1, -10]],
        [[0, 1], [-1, -10]],
        ("swerve", "straight"),
    ),
    "stag-hunt": ("A stag takes both hunters; a hare is safe.", [[4, 0], [3, 3]], [[4, 3], [0, 3]], ("stag", "hare")),
    "battle-of-the-sexes": (
        "Both want to meet, but at different places.",
        [[3, 0], [0, 2]],
        [[2, 0], [0, 3]],
        ("opera", "football"),
    ),
}
