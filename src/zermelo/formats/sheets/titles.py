"""The words by which people title a log's columns. They are evidence beside the cells, and are never required."""

import functools
import re

Words = frozenset[str]


def _words(text: str) -> Words:
    return frozenset(text.split())


FIRST = _words(
    "1 a one first home host white left blue radiant my me mine our own self winner winning won w row attacker main"
)
SECOND = _words(
    "2 b two second away visitor visiting guest black right red dire opp opponent opposing opposition oppo their "
    "enemy villain gegner rival foe versu vs v against other loser losing lost l column col defender"
)
MARKS = FIRST | SECOND | {"0"}  # any word that says which side
DECKS = _words(
    "deck archetype character char hero champion fighter faction class race civ civilization civilisation commander "
    "leader legend army strategy build loadout weapon unit option action identity color colour"
)
PEOPLE = _words("player p user username pilot person account handle nick nickname profile")
SIDES = DECKS | PEOPLE | _words("name team side model agent bot engine seat club entrant competitor participant")

DETAILS = _words(
    "rank tier seed entry hand stance sex gender country nation nationality ioc region state city coach manager "
    "captain qb result status title formation response answer conversation"
)

WINNERS = _words("winner victor winning sieger gewinner vainqueur ganador vencedor vincitore победитель")
WINS = WINNERS | _words("won win w gw victory siege victoria victoire")
LOSSES = _words("lost loss lose l gl loser losing defeat niederlagen derrota défaite")
DRAWS = _words("drawn draw drew tie tied d t unentschieden empate nul")
RESULTS = _words(
    "result outcome verdict decision res wl ft ftr preference vote résultat resultado risultato ergebni 結果 勝敗"
)
GAMES = _words("game match played bout fight battle total n count sample set round trial episode spiele")
RATES = _words("rate ratio % percent percentage pct winrate wr winpct probability prob chance")
POINTS = _words("score point pt pts goal run kill reward return payoff utility vp")
MARGINS = _words("margin diff difference differential delta advantage net spread edge")
VALUES = POINTS | MARGINS | _words("value matchup mu ev")
ASIDES = _words(
    "id no number # index unnamed date day month year week time timestamp tstamp duration length minute second turn "
    "move round table board season patch version seed rank age odd attendance event ht htr half halbzeit "
    "stderr std sd se sem ci error"
)
STRENGTHS = _words("rating elo rtg mmr")
BEFORE_PLAY = _words(
    "went roll play start starter starting began toss coin serve server pick ban favourite favorite predicted"
)
FILLERS = _words("of the num number no is has did by who for name final match game")

KNOWN = SIDES | WINS | LOSSES | DRAWS | RESULTS | GAMES | RATES | VALUES | ASIDES | SECOND | STRENGTHS


@functools.lru_cache(maxsize=4096)
def words_of(title: str) -> Words:
    """`Player1Wins` has player, 1 and win."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", title[:200])
    return frozenset(map(_singular, re.findall(r"[^\W\d_]+|\d+|[%#]", spaced.casefold())))


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith("ss"):
        return word
    return re.sub(r"(?<=ss)es$|(?<=ch)es$|(?<=ro)es$|s$", "", word.replace("ories", "ory"))


def names_decks(words: Words) -> bool:
    """Such words are often run together or cut short, as in `decklist`, `subarch` and `chara`."""
    return bool(words & DECKS) or any(re.search("deck|arch$|archetype|^chara", word) for word in words)


def hits(title: str) -> int:
    """How much it looks like a title. One letter is no evidence."""
    return int(any(len(word) > 1 for word in words_of(title) & KNOWN))
