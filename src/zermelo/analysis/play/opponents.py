"""The players who can answer a person's move in a game with nothing hidden."""

from zermelo.analysis.play.appraising import Appraiser
from zermelo.analysis.play.routes import Halt, evenly
from zermelo.analysis.play.worths import MAX_VALUED
from zermelo.model.numbers import Exact
from zermelo.model.results import Shares
from zermelo.model.rules import DICE

OPPONENTS = ("best", "greedy", "random")


def mix_of(opponent: str, here: Halt, player: int, appraiser: Appraiser) -> Shares | None:
    """None while best play is not known."""
    menu = here.menus[player]
    if player == DICE:
        return here.odds()
    if opponent == "random" or len(menu) == 1:
        return evenly(menu)
    if opponent == "greedy":
        return _greedy(here, player)
    if here.labels not in appraiser.advised:
        return None
    if len(here.menus) == 1:
        return evenly(appraiser.known.ranked(here, player)[:1])
    mixes = appraiser.known.mixes(here)
    return mixes[player] if mixes else None


def _greedy(here: Halt, player: int) -> Shares:
    """The picks that score most at once, as if the game ended there, against others who pick at random."""
    if here.cell_count > 10 * MAX_VALUED:
        return evenly(here.menus[player])
    totals: dict[str, Exact] = dict.fromkeys(here.menus[player], 0)
    for picks in here.cells():
        with here.walk_after(picks) as walk:
            totals[picks[player]] += walk.rules.payoffs(walk.state)[player]
    most = max(totals.values())
    return evenly(label for label, total in totals.items() if total == most)
