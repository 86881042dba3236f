import json
from fractions import Fraction

import pytest
from oracles import assert_equilibrium

import zermelo

TREE = """EFG 2 R "a \\"title\\"" { "One" "Two" } "a comment
over two lines"
c "" 1 "" { "heads" 1/4 "tails" .75 "edge" 0 } 1 "ante" { -1, +1 }
p "" 1 1 "" { "go on" "" } 0
t "" 2 "" { 8 -8 }
t "" 0
p "" 1 1 0
t "" 3 "" { -4e0 4. }
t "" 0
t "" 2
"""


def test_the_first_players_strategy_changes_fastest(write):
    payoffs = 'NFG 1 R "" { "A" "B" } { 3 2 } 1 2 3 4 5 6 7 8 9 10 -1/3 .5'
    outcomes = 'NFG 1 D "" { "A" "B" } { { "x" "y" "z" } { "l" "r" } } "" { { "" 1, 2 } { "" 3 4 } } 1 2 0 0 0 1'
    assert zermelo.load(write("a.nfg", payoffs)).payoffs == (
        [[1, 7], [3, 9], [5, Fraction(-1, 3)]],
        [[2, 8], [4, 10], [6, Fraction(1, 2)]],
    )
    assert zermelo.load(write("b.nfg", outcomes)).payoffs[0] == [[1, 0], [3, 0], [0, 1]]


def test_inner_payoffs_add_up_and_a_shared_information_set_hides_the_coin(write):
    assert zermelo.solve(zermelo.load(write("t.efg", TREE))).value == (-1, 1)
    assert zermelo.solve(
        zermelo.load(write("t.efg", TREE.replace('p "" 1 1 0', 'p "" 1 2 "" { "a" "b" } 0')))
    ).value == (1, -1)


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("t.nfg", 'NFG 1 R "" { "A" "B" } { 1 1 }\n1', "line 2: expected a number, but the file ends"),
        ("t.nfg", 'NFG 1 R "" { "A" "B" } { 1 1 } 1 2 3', "expected the end"),
        ("t.nfg", 'NFG 1 R "" { "A" "B" } { 1 1 } 1/0 2', "1/0"),
        ("t.nfg", 'NFG 1 R "" { "A" "B" } { 99999 99999 }', "limit"),
        ("t.efg", TREE.replace(".75", ".7"), "line 3: chance's probabilities"),
        ("t.efg", TREE.replace('t "" 2\n', 't "" 9\n'), "outcome 9 has not been described"),
        ("t.efg", TREE[:-8], "expected a node"),
        (
            "t.efg",
            'EFG 2 R "" { "Driver" } p "" 1 1 "" { "a" "b" } 0 t "" 0 p "" 1 1 0 t "" 0 t "" 0',
            "imperfect recall: Driver",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(run, write, name, text, words):
    assert words in run("solve", write(name, text)).refusal


def test_a_deep_tree_needs_no_recursion(write):
    nodes = "".join(f'p "" 1 {n} "" {{ "stop" "go" }} 0 t "" 0 ' for n in range(1, 5001))
    assert (
        zermelo.solve(zermelo.load(write("t.efg", f'EFG 2 R "" {{ "A" "B" }} {nodes} t "" 1 "" {{ 1 -1 }}'))).value[0]
        == 1
    )


@pytest.mark.parametrize(
    "name, suffix",
    [
        ("kuhn-poker", "efg"),
        ("kuhn-poker", "nfg"),
        ("tian-ji", "efg"),
        ("entry", "efg"),
        ("auction", "efg"),
        ("rock-paper-scissors", "efg"),
        ("chicken", "nfg"),
        ("chicken", "csv"),
        ("chicken", "json"),
    ],
)
@pytest.mark.interpreted
def test_a_converted_game_keeps_its_value(run, name, suffix):
    assert run("convert", name, f"out.{suffix}").status == 0
    assert run("solve", f"out.{suffix}", "--json").json["value"] == run("solve", name, "--json").json["value"]


@pytest.mark.thorough
def test_every_public_table_has_its_counts(public):
    expected = json.loads((public / "gambit" / "expected.json").read_text())
    for path in sorted((public / "gambit").glob("*.nfg")):
        table, known = zermelo.load(path), expected.get(path.name, {})
        solution = zermelo.solve(table, all=True)
        found = {
            "shape": list(table.shape),
            "pure": len(solution.pure),
            "extreme": len(solution.equilibria),
            "value": list(map(str, solution.value or ())),
        }
        assert all(found[key] == known[key] for key in found.keys() & known.keys()), path.name
        for equilibrium in solution.equilibria:
            assert_equilibrium(table, equilibrium)
            assert equilibrium.regret < 1e-6, path.name


def test_every_public_tree_is_read_and_has_its_value(public):
    expected = json.loads((public / "gambit" / "expected.json").read_text())
    for path in sorted((public / "gambit").glob("*.efg")):
        game, known = zermelo.load(path), expected.get(path.name, {})
        assert game.players == known.get("players", game.players)
        try:
            solution = zermelo.solve(game)
        except zermelo.InputError as refusal:
            assert "imperfect recall" in str(refusal) and not known.get("perfect_recall"), path.name
        else:
            assert known.get("perfect_recall", True), path.name
            assert "value" not in known or list(map(str, solution.value)) == known["value"], path.name
            assert solution.regret < 1e-5 and (game.players > 2 or solution.concept == "sequential"), path.name
