"""Trees where a Nash equilibrium is not best play, and trees in other people's words."""

import gzip
import sys
from collections import OrderedDict
from fractions import Fraction
from io import StringIO

import pytest
from oracles import ROOT

import zermelo

TREES = ROOT / "tests" / "cases" / "trees"


def solved(name, **options):
    return zermelo.solve(zermelo.load(TREES / name), **options)


@pytest.mark.parametrize(
    ("name", "value"),
    [("empty-threat", (3, 1)), ("team-game", (10, 10)), ("off-path-mix", (5, -5)), ("horse", (1, 1, 1))],
)
def test_the_answer_is_the_sequential_outcome(name, value):
    solution = solved(f"{name}.efg")
    assert (solution.value, solution.concept, solution.notes) == (value, "sequential", ())


def test_play_off_the_path_is_best_too():
    assert solved("empty-threat.efg", moves="In").best_moves == ("Share",)
    assert solved("off-path-mix.efg", moves="In").strategy[0] == {"Heads": Fraction(2, 5), "Tails": Fraction(3, 5)}


def test_equilibria_are_marked():
    def marks(name):
        return {(one.payoffs, one.subgame_perfect, one.sequential) for one in solved(name, all=True).equilibria}

    assert marks("horse.efg") == {((1, 1, 1), True, True), ((3, 3, 2), True, False)}
    assert marks("empty-threat.efg") == {((3, 1), True, True), ((0, 2), False, False)}


def test_both_pooling_outcomes_are_sequential_with_their_beliefs():
    equilibria = solved("beer-quiche.efg", all=True).equilibria
    assert {one.payoffs[0] for one in equilibria if one.sequential} == {Fraction(29, 10), Fraction(21, 10)}
    for one in equilibria:
        (surprise,) = (belief for belief in one.beliefs if not belief.reach)
        assert sum(share for moves, share in surprise.positions.items() if "weak" in moves) >= Fraction(1, 2)


def test_a_move_that_is_worse_whatever_one_believes_is_not_sequential(write):
    """The only subgame is the whole game."""
    text = """EFG 2 R "" { "A" "B" }
        p "" 1 1 "" { "out" "left" "right" } 0  t "" 1 "" { 1 3 }
        p "" 2 1 "" { "fight" "yield" } 0  t "" 2 "" { 0 0 }  t "" 3 "" { 3 1 }
        p "" 2 1 0  t "" 2  t "" 4 "" { 2 2 }"""
    equilibria = zermelo.solve(zermelo.load(write("t.efg", text)), all=True).equilibria
    assert {(one.payoffs, one.subgame_perfect, one.sequential) for one in equilibria} == {
        ((3, 1), True, True),
        ((1, 3), True, False),
    }


@pytest.mark.usefixtures("unoptimised")
def test_ties_give_several_outcomes_with_no_table(run):
    outcomes = solved("stackelberg.py", all=True, concept="subgame").equilibria
    assert [one.line for one in outcomes] == [("5", "3"), ("6", "3"), ("7", "2"), ("9", "1")]
    assert "--concept subgame lists" in run("solve", TREES / "stackelberg.py", "--all").refusal


def test_a_list_of_some_equilibria_says_so():
    assert "infinitely many" in " ".join(solved("list-looks-complete.nfg").notes)


def test_a_team_at_a_table_gets_its_best_cell():
    assert zermelo.solve(zermelo.Table([[1, 0], [0, 5]], [[1, 0], [0, 5]])).value == (5, 5)


@pytest.mark.parametrize("command", ["solve", "balance", "playtest", "play"])
def test_reports_use_the_files_words(run, monkeypatch, command):
    monkeypatch.setattr(sys, "stdin", StringIO("pull over\n"))
    report = run(command, TREES / "names-lost.efg", *["--games", 20] * (command == "playtest")).out
    assert all(words in report for words in ("Driver", "Walker", "Drive on by"))
    assert "layer 0" not in report and "Driveonby" not in report
    assert ("at the kerb" in report) == (command in ("solve", "play"))


def test_labels_and_words_both_name_moves_and_survive_converting(run):
    assert run("convert", TREES / "names-lost.efg", "t.efg").status == 0
    for moves in ("Pullover", "Pull over"):
        answer = run("solve", "t.efg", "--moves", moves, "--json").json
        assert (answer["best_moves"], answer["beliefs"][0]["seen"]) == (["Ridefree"], "asked")
    assert run("solve", "t.efg", "--moves", "Pull over, Chip in", "--json").json["value"] == ["2", "1"]


def roll(*chances):
    outcomes = " ".join(f'"{place}" {chance}' for place, chance in enumerate(chances))
    leaves = "".join(f't "" {place + 1} "" {{ {int(not place)} }}\n' for place in range(len(chances)))
    return f'EFG 2 R "" {{ "A" }}\nc "" 1 "" {{ {outcomes} }} 0\n{leaves}'


@pytest.mark.parametrize(
    ("chances", "first", "note"),
    [
        (["0.1666666666666667"] * 6, Fraction(1, 6), "simple fractions"),
        (["0.3333333333333333", "0.6666666666666667"], Fraction(1, 3), "simple fractions"),
        (["0.333", "0.333", "0.333"], Fraction(1, 3), "simple fractions"),
        (["0.7071068", "0.2928931"], Fraction(7071068, 9999999), "scaled"),
        (["0.333", "0.667"], Fraction(333, 1000), None),
        (["0.2000000000000000", "0.8"], Fraction(1, 5), None),
    ],
)
def test_chances_that_were_printed_as_floats_are_read(write, chances, first, note):
    solution = zermelo.solve(zermelo.load(write("t.efg", roll(*chances))))
    assert solution.value == (first,) and (note in solution.notes[0] if note else not solution.notes)


@pytest.mark.parametrize("chances", [["0.3", "0.3", "0.3"], ["0.499", "0.499"], ["0.3333333333333333", "0.6"]])
def test_chances_that_do_not_add_up_are_refused(run, write, chances):
    assert "add up to" in run("solve", write("t.efg", roll(*chances))).refusal


def test_an_information_set_that_comes_again_with_other_labels_is_refused(run, write):
    text = (TREES / "off-path-mix.efg").read_text()
    before, _, after = text.rpartition('"Heads" "Tails"')
    refusal = run("solve", write("t.efg", f'{before}"Tails" "Heads"{after}')).refusal
    assert "line 9" in refusal and "Tails, Heads" in refusal


@pytest.mark.parametrize(("name", "value"), [("kuhn", -1 / 18), ("leduc", -0.0856064)])
def test_openspiels_exports_have_their_values(write, name, value):
    """The files are what its `export_gambit` writes."""
    exported = gzip.decompress((TREES / f"openspiel-{name}.efg.gz").read_bytes())
    solution = zermelo.solve(zermelo.load(write("t.efg", exported)))
    assert solution.status == "exact" and abs(solution.value[0] - value) < 1e-7 and "floats" in solution.notes[0]


OUT_OR_PENNIES = """EFG 2 R "" { "New Firm" "Old Firm" } ""
p "" 1 1 "start" { "go" "go in" } 0  t "" 1 "" { 5, 5 }  p "" 1 2 "hide" { "left hand" "right hand" } 0
p "" 2 1 "guess" { "say left" "say right" } 0  t "" 2 "" { 0, 1 }  t "" 3 "" { 1, 0 }  p "" 2 1 0  t "" 3  t "" 2
"""


def test_a_list_with_no_sequential_equilibrium_says_where_that_is(write):
    solution = zermelo.solve(zermelo.load(write("out.efg", OUT_OR_PENNIES)), all=True)
    assert not any(one.sequential for one in solution.equilibria)
    assert any("None of these is sequential" in note for note in solution.notes)


def test_a_move_may_start_with_the_label_of_another(write):
    game = zermelo.load(write("out.efg", OUT_OR_PENNIES))
    assert zermelo.solve(game, moves="go in left hand").turn == 1
    assert zermelo.solve(game, moves="go").turn is None


def test_files_and_play_use_a_trees_names(run, write, tmp_path, monkeypatch):
    path = write("out.efg", OUT_OR_PENNIES)
    run("solve", path, "--out", "saved")
    assert "\nguess,1,sayleft,1/2" in (tmp_path / "saved" / "strategy.csv").read_text()
    monkeypatch.setattr(sys, "stdin", StringIO("go in\nleft hand\n"))
    assert "The moves were: go in, left hand, say " in run("play", path, "--as", "New Firm").out


def test_a_converted_tree_is_named_by_what_is_seen(run, tmp_path):
    run("convert", "kuhn-poker", "kuhn.efg")
    assert any("Q bet" in one.seen for one in zermelo.solve(zermelo.load(tmp_path / "kuhn.efg")).beliefs)


def test_a_saved_answer_says_that_it_is_less_than_is_asked_now(tmp_path):
    solved("horse.efg", concept="nash", save=tmp_path / "horse")
    assert "not vouched for" in solved("horse.efg", saved=tmp_path / "horse").notes[-1]
    assert "not vouched for" not in solved("horse.efg", saved=tmp_path / "horse", concept="nash").notes[-1]


class Shown(zermelo.Game):
    """A card is shown, and then named."""

    view: object = dict.items

    def start(self):
        return (), ()

    def turn(self, state):
        return 0 if state[0] else zermelo.CHANCE

    def moves(self, state):
        return [] if state[1] else [1, 2]

    def play(self, state, move):
        return (state[0], (move,)) if state[0] else ((move,), ())

    def sees(self, state, player):
        return self.view({card: card for card in state[0]})

    def score(self, state):
        return int(state[0] == state[1])


class Card:
    def __init__(self, cards):
        self.cards = list(cards)


@pytest.mark.parametrize("view", [dict.items, dict.keys, dict.values, lambda cards: OrderedDict(cards).items(), Card])
def test_a_sight_is_told_by_what_it_holds(view):
    assert zermelo.solve(Shown(view=view)).value == (1, -1)


def test_a_sight_that_is_used_up_is_refused():
    with pytest.raises(zermelo.RulesError, match="`sees` gives, holds a map"):
        zermelo.solve(Shown(view=lambda cards: map(str, cards)))
