"""Rules as strangers write them. `benchmarks/real.py` has the sizes that take longer."""

import json
from fractions import Fraction

import pytest
from oracles import CASES, iterated, minimax
from real_games import FOLDER, cases

import zermelo

INTERPRETED = {"domineering"}  # of those written blind; it uses NumPy
SLOW_TO_OPTIMISE = {"yahtzee", "game_2048", "shut_the_box", "blackjack"}


def loaded(name, **setting):
    return zermelo.load(FOLDER / f"{name}.py", set=setting)


def test_every_file_has_a_known_value():
    assert {case.name for case in cases()} == {path.stem for path in FOLDER.glob("*.py")}


@pytest.mark.parametrize("case", [case for case in cases() if case.quick], ids=str)
@pytest.mark.thinned(4)
def test_a_real_game_has_its_known_value(case, request):
    if case.name in SLOW_TO_OPTIMISE:
        request.getfixturevalue("unoptimised")
    solution = zermelo.solve(loaded(case.name, **case.setting), value_only=True)
    least, most = solution.bounds or solution.value[:1] * 2
    assert solution.status != "estimated" and most - least < 1e-9 and case.allows(least, most)
    assert solution.engine == "compiled", solution.notes


@pytest.mark.parametrize("name, value", [("dots_and_boxes", 2), ("othello", -8)])
def test_plain_minimax_confirms_a_listed_value(name, value):
    game = loaded(name)
    assert minimax(game)(game.start()) == value


@pytest.mark.parametrize("ban_centre, value", [(False, 1), (True, 0)])
def test_plain_iteration_confirms_three_mens_morris(ban_centre, value):
    game = loaded("three_mens_morris", ban_centre=ban_centre)
    states, numbers, nodes = [game.start()], {game.start(): 0}, []
    for state in states:
        children = [game.play(state, move) for move in game.moves(state)]
        for child in children:
            if numbers.setdefault(child, len(states)) == len(states):
                states.append(child)
        nodes.append((game.turn(state), [numbers[child] for child in children], game.score(state)))
    assert iterated(nodes, 100)[0] == value


def test_the_hardest_eight_puzzle_is_solved_in_its_published_thirty_one_moves():
    game = loaded("eight_puzzle")
    line, state = zermelo.solve(game).line, game.start()
    for move in line:
        state = game.play(state, move)
    assert len(line) == 31 and not game.moves(state)


BLIND = json.loads((CASES / "blind" / "values.json").read_text())


@pytest.mark.parametrize("name", BLIND)
@pytest.mark.thinned(4)
def test_rules_that_a_model_wrote_from_the_manual_alone_have_the_value_of_its_own_brute_force(name, unoptimised):
    solution = zermelo.solve(zermelo.load(CASES / "blind" / f"{name}.py"), value_only=True)
    assert solution.value[0] == Fraction(BLIND[name])
    assert solution.engine == ("interpreted" if name in INTERPRETED else "compiled"), solution.notes
