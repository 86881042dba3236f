import functools
import itertools
from fractions import Fraction

import pytest
from oracles import Graphs, TableGraphs, float_saddle, iterated, minimax, random_graph

import zermelo
from zermelo.graph import induction
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver


def solved(name, moves="", **parameters):
    return zermelo.solve(zermelo.load(name, set=parameters), moves=moves)


@pytest.mark.parametrize(
    "name, parameters, count",
    [
        ("tic-tac-toe", {}, 5478),
        ("connect-four", {"width": 4, "height": 4}, 161_029),
        ("connect-four", {"width": 5, "height": 4}, 3_945_711),
    ],
)
@pytest.mark.thinned(3)
def test_the_positions_number_as_published(name, parameters, count):
    solver = Solver(zermelo.load(name, set=parameters), Limits())
    solution = solver.whole(solver.walk()).solution
    assert (solution.nodes, solution.value) == (count, (0, 0))


@pytest.mark.parametrize("interpret", ["", "1"])
def test_games_with_dice_agree_with_expectimax(monkeypatch, interpret, unoptimised):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    game = Graphs(graphs=tuple(random_graph(seed, 25, (0, 1, 2)) for seed in range(30)))
    value = minimax(game)
    assert [zermelo.solve(game, moves=[number]).value[0] for number in range(30)] == [
        value((number, 0)) for number in range(30)
    ]
    duel = zermelo.load("dice-duel")
    assert zermelo.solve(duel).value[0] == minimax(duel)(duel.start())


def test_games_with_loops_agree_with_iteration_and_make_progress(unoptimised):
    game = Graphs(graphs=tuple(random_graph(seed, 16, loops=True) for seed in range(120)))
    for number, nodes in enumerate(game.graphs):
        solution = zermelo.solve(game, moves=[number])
        assert solution.value[0] == iterated(nodes, 200)[0]
        end = Walk(Rules(game)).follow([number, *solution.line]).state
        assert solution.value[0] == 0 or (not game.moves(end) and game.score(end) == solution.value[0])


@pytest.mark.parametrize("rules, kinds", [(Graphs, (0, 1, 2)), (TableGraphs, (0, 1, 2, 3))])
@pytest.mark.interpreted
def test_loops_with_dice_and_secret_picks_agree_with_iteration(rules, kinds, unoptimised):
    game, exact = rules(graphs=tuple(random_graph(seed, 12, kinds, loops=True) for seed in range(40))), 0
    for number, nodes in enumerate(game.graphs):
        solution, (early, late) = (
            zermelo.solve(game, moves=[number]),
            (iterated(nodes, rounds)[0] for rounds in (1500, 3000)),
        )
        least, most = solution.bounds or solution.value[:1] * 2
        slack = 1e-9 + 5 * abs(late - early)  # some of these converge only as 1 / rounds
        assert least - slack <= late <= most + slack, number
        assert most - least < 1e-9 or abs(late - early) > 1e-12, number
        exact += solution.status == "exact"
    assert exact >= (40 if rules is Graphs else 20)


@pytest.mark.thorough
def test_pig_has_its_published_chance():
    solution = solved("pig")
    assert solution.status == "bounded" and solution.bounds[1] - solution.bounds[0] < 1e-9
    assert round((solution.estimate + 1) / 2, 4) == 0.5306
    assert solved("pig", goal=2).value[0] == 2 * Fraction(6, 7) - 1  # p = 5/6 + (1 - p) / 6


def test_the_hunter_wins_just_when_the_parity_is_right(unoptimised):
    caught, free = solved("pursuit"), solved("pursuit", height=5)
    assert (caught.value[0], caught.method, free.value[0]) == (1, "retrograde analysis", 0)
    assert "never ends" in free.notes[0]


def test_tian_ji_loses_one_race_net(unoptimised):
    solution = solved("tian-ji")
    assert solution.value == (-1, 1) and solution.strategy[0] == dict.fromkeys(
        ("slow", "middle", "fast"), Fraction(1, 3)
    )


@functools.cache
def goofspiel(mine, theirs, prizes, prize=None):
    """A second method: floats, and no running score."""
    if not prizes or mine == theirs and prize is None:
        return 0.0
    if prize is None:
        return sum(goofspiel(mine, theirs, prizes, one) for one in prizes) / len(prizes)
    cells = [
        [prize * ((a > b) - (a < b)) + goofspiel(mine - {a}, theirs - {b}, prizes - {prize}) for b in theirs]
        for a in mine
    ]
    floor, ceiling = max(map(min, cells)), min(map(max, zip(*cells)))
    return floor if ceiling - floor < 1e-12 else float_saddle(cells)[0]


@pytest.mark.interpreted
def test_goofspiel_agrees_with_a_second_method():
    suit = frozenset(range(1, 6))
    for prize, (mine, theirs) in zip((1, 5), ((1, 4), (3, 2))):
        value = solved("goofspiel", f"{prize} {mine}+{theirs}", cards=5).value[0] - prize * (
            (mine > theirs) - (mine < theirs)
        )
        assert float(value) == pytest.approx(goofspiel(suit - {mine}, suit - {theirs}, suit - {prize}), abs=1e-7)


@pytest.mark.thorough
def test_goofspiel_with_six_cards_has_the_published_opening():
    solution = solved("goofspiel", "1", cards=6)
    assert solution.status == "exact"
    assert {bid: round(float(share), 4) for bid, share in solution.strategy[0].items()} == {
        "1": 0.165,
        "2": 0.5774,
        "3": 0.2576,
    }


def test_fractions_that_explode_turn_into_bounds(monkeypatch):
    value = solved("goofspiel", "1 1+4", cards=5).value[0]
    monkeypatch.setattr(induction, "MAX_BITS", 8)
    solution = solved("goofspiel", "1 1+4", cards=5)
    assert (
        solution.status == "bounded" and solution.bounds[0] <= value <= solution.bounds[1] < solution.bounds[0] + 1e-9
    )


def test_a_listing_past_the_memory_limit_falls_back_to_sampling():
    solution = zermelo.solve(zermelo.load("pig"), memory="16M", seconds=1)
    assert solution.status == "estimated" and "--memory" in solution.notes[0]


def test_the_centipede_stops_at_once_and_the_newcomer_enters(unoptimised):
    assert (solved("centipede", rounds=10).value, solved("entry").line) == ((4, 1), ("enter", "share"))
    assert len(zermelo.solve(zermelo.load("entry"), all=True).equilibria) == 3  # Nash allows the empty threat


class Vote(zermelo.Game):
    """Three players each add 0 or 1; player i is paid by row i of the table, at the total."""

    players = 3
    table: tuple = ((0, 3, 1, 2), (2, 0, 3, 1), (1, 2, 0, 3))
    loop: bool = False

    def start(self):
        return ()

    def turn(self, votes):
        return len(votes)

    def moves(self, votes):
        return (0, 1) if len(votes) < 3 else ()

    def play(self, votes, vote):
        return () if self.loop and vote else (*votes, vote)

    def payoffs(self, votes):
        return [row[sum(votes)] for row in self.table]


def test_three_players_agree_with_plain_induction(unoptimised):
    def value(game, votes):
        return (
            game.payoffs(votes)
            if len(votes) == 3
            else max((value(game, (*votes, vote)) for vote in (0, 1)), key=lambda paid: paid[len(votes)])
        )

    for rows in itertools.islice(itertools.combinations(itertools.permutations(range(4)), 3), 0, None, 700):
        assert list(zermelo.solve(Vote(table=rows)).value) == value(Vote(table=rows), ())


def test_ties_that_matter_are_reported():
    assert "Ties matter" in zermelo.solve(Vote(table=((0, 1, 2, 3), (0, 1, 2, 3), (1, 1, 1, 1)))).notes[0]
    assert zermelo.solve(Vote()).notes == ()


@pytest.mark.interpreted
def test_a_kind_that_cannot_be_solved_says_so():
    with pytest.raises(zermelo.InputError, match="No method here"):
        zermelo.solve(Vote(loop=True))


@pytest.mark.interpreted
def test_the_whole_strategy_is_read_by_position_and_saved(run, tmp_path):
    game = zermelo.load("tian-ji")
    policy = zermelo.solve(game).policy
    assert policy[game.resolve(game.resolve(game.start(), (0, 2)), (2, 1))] == ({"middle": 1}, {"slow": 1})
    assert "no such position" not in policy
    assert run("solve", "tian-ji", "--out", "saved").status == 0
    assert (tmp_path / "saved" / "strategy.csv").read_text().count("\n") == 1 + sum(
        len(mix) for choice in policy.values() for mix in choice
    )
