"""Points along the way, by `Step` or as a total in the state, against plain solvers."""

import math
from fractions import Fraction

import pytest
import rewarding
from oracles import iterated
from rewarding import Maze, Stepped, SteppedAlone, SteppedTables, Tallied, TalliedAlone, hurrying, rewarded_graph

import zermelo
from zermelo.graph import stochastic_loops
from zermelo.solving import by_descent, by_listing

pytestmark = pytest.mark.usefixtures("unoptimised")


@pytest.fixture(params=["compiled", "interpreted"])
def engine(request, monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1" if request.param == "interpreted" else "")
    return request.param


def reached(nodes):
    return sorted({0} | rewarding.reach_of(nodes)[0])


def state_of(kind, number, at, total=0):
    return (number, at, total) if issubclass(kind, Tallied) else (number, at)


def assert_holds(solution, value, slack=0):
    least, most = (solution.value[0],) * 2 if solution.value else solution.bounds
    assert least - slack <= value <= most + slack and most - least < 1e-8


PLAIN = tuple(rewarded_graph(seed, 25) for seed in range(25))
LUCKY = tuple(rewarded_graph(seed, 25, (0, 1, 2)) for seed in range(25))


@pytest.mark.parametrize("kind", [Stepped, Tallied])
@pytest.mark.thinned(2)
def test_a_search_with_totals_has_the_value_and_best_moves_of_minimax(kind, engine):
    game = kind(graphs=PLAIN)
    for number, nodes in enumerate(PLAIN):
        values, solution = rewarding.to_come(nodes), zermelo.solve(game, moves=[number])
        best = [
            str(move) for move, (to, gain) in enumerate(zip(nodes[0][1], nodes[0][3])) if values[to] + gain == values[0]
        ]
        assert (solution.value[0], solution.best_moves, solution.engine) == (values[0], tuple(best), engine)
        assert zermelo.solve(game, moves=[number, 0]).value[0] == values[nodes[0][1][0]] + nodes[0][3][0]


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize("kind", [Stepped, Tallied])
@pytest.mark.thinned(2)
def test_a_total_is_no_part_of_a_position_but_decides_who_hurries(kind, depth_first, monkeypatch):
    monkeypatch.setattr(by_listing, "MANY_MOVES", 0 if depth_first else 10**9)
    game = kind(graphs=PLAIN)
    for number, nodes in enumerate(PLAIN):
        values, whole = rewarding.to_come(nodes), zermelo.solve(game, moves=[number], whole=True)
        assert whole.positions == len(reached(nodes)) and ("depth first" in whole.method) == depth_first
        for at in reached(nodes):
            for total in (-4, 0, 3) if kind is Tallied else (0,):
                here = whole.at(state_of(kind, number, at, total))
                distance = rewarding.distances(nodes, values, hurrying(values[at] + total))[at]
                assert (here.value[0], here.distance, len(here.line)) == (values[at] + total, distance, distance)


@pytest.mark.parametrize("kind", [Stepped, Tallied])
def test_rewards_with_chance_are_exact(kind, engine):
    game = kind(graphs=LUCKY)
    for number, nodes in enumerate(LUCKY):
        values, whole = rewarding.to_come(nodes), zermelo.solve(game, moves=[number], whole=True)
        assert [whole.at(state_of(kind, number, at)).value[0] for at in reached(nodes)[:1]] == values[:1]
        if kind is Stepped or engine == "compiled":
            assert all(whole.at(state_of(kind, number, at)).value[0] == values[at] for at in reached(nodes))


def test_depth_first_bounds_with_chance_hold_the_exact_values(monkeypatch):
    monkeypatch.setattr(by_listing, "MANY_WITH_CHANCE", 0)
    game = Tallied(graphs=LUCKY)
    assert zermelo.solve(game).value[0] == max(rewarding.to_come(nodes)[0] for nodes in LUCKY)
    monkeypatch.setattr(by_descent, "_A_POSITION", math.inf)
    whole = zermelo.solve(game)
    assert "depth first" in whole.method
    for number, nodes in enumerate(LUCKY):
        for at in reached(nodes):
            assert_holds(whole.at((number, at, 7)), rewarding.to_come(nodes)[at] + 7)


def test_rewards_at_simultaneous_turns(engine):
    graphs = tuple(rewarded_graph(seed, 9, (0, 2, 3)) for seed in range(6))
    for number, nodes in enumerate(graphs):
        assert_holds(zermelo.solve(SteppedTables(graphs=graphs), moves=[number]), rewarding.to_come(nodes)[0], 1e-7)


@pytest.mark.parametrize("kinds", [(0, 1), (0, 1, 2)])
def test_rewards_that_lie_on_no_loop_are_kept_by_endless_play(kinds, engine):
    graphs = tuple(rewarded_graph(seed, 14, kinds, loops=True) for seed in range(30))
    for number, nodes in enumerate(graphs):
        values, whole = (
            rewarding.to_come_on_loops(nodes),
            zermelo.solve(Stepped(graphs=graphs), moves=[number], whole=True),
        )
        for at in reached(nodes):
            here = whole.at((number, at))
            assert here.status == "exact"
            assert_holds(here, values[at], 1e-7)
            if 2 not in kinds:
                assert here.distance == rewarding.distances(nodes, values, hurrying(values[at]))[at]
        for player in (0, 1):  # the policy earns the value against any reply, so it never stalls
            assert rewarding.to_come_on_loops(held_to(nodes, whole.policy, number, player))[0] == pytest.approx(
                values[0]
            )


def held_to(nodes, policy, number, player):
    def only(at, turn, children, score, rewards):
        if turn != player or (number, at) not in policy:
            return turn, children, score, rewards
        move = int(next(iter(policy[number, at][player])))
        return turn, children[move : move + 1], score, rewards[move : move + 1]

    return [only(at, *node) for at, node in enumerate(nodes)]


def test_with_a_total_in_the_state_endless_play_still_pays_0_in_all():
    graphs = tuple(rewarded_graph(seed, 12, (0, 1, 2), loops=True) for seed in range(20))
    for number, nodes in enumerate(graphs):
        states = [(0, 0)]
        for at, total in states:
            states += {(to, total + gain) for to, gain in zip(nodes[at][1], nodes[at][3])} - set(states)
        unfolded = [
            (turn, [states.index((to, total + gain)) for to, gain in zip(children, rewards)], score + total)
            for (turn, children, score, rewards), total in ((nodes[at], total) for at, total in states)
        ]
        assert_holds(zermelo.solve(Tallied(graphs=graphs), moves=[number]), iterated(unfolded, 3000)[0], 1e-7)


@pytest.mark.parametrize("exactly", [True, False])
@pytest.mark.parametrize("kinds", [(0,), (0, 2)])
@pytest.mark.thinned(2)
def test_loops_that_only_cost_are_shortest_paths(kinds, exactly, monkeypatch):
    monkeypatch.setattr(stochastic_loops, "MAX_POSITIONS", 100 if exactly else 0)
    graphs, endless = tuple(rewarded_graph(seed, 9, kinds, True, (0, -1, -2)) for seed in range(60)), 0
    for number, nodes in enumerate(graphs):
        values = rewarding.best_of_all_policies(nodes)
        if values[0] == -math.inf:
            with pytest.raises(zermelo.InputError, match="may cost for ever"):
                zermelo.solve(SteppedAlone(graphs=graphs), moves=[number])
            continue
        whole = zermelo.solve(SteppedAlone(graphs=graphs), moves=[number], whole=True)
        for at in reached(nodes):
            here = whole.at((number, at))
            if values[at] == -math.inf:
                endless += 1
                assert (here.value, here.bounds, here.distance) == (None, (None, None), None)
            else:
                assert here.status == "exact" or not exactly
                assert_holds(here, values[at], 1e-4)
        earned = rewarding.best_of_all_policies(held_to(nodes, whole.policy, number, 0))[0]
        assert earned == pytest.approx(values[0], abs=1e-4)
    assert endless


def test_a_count_of_steps_in_the_state_is_a_cost_too():
    graphs = tuple(rewarded_graph(seed, 9, (0, 2), True, (-1, -2)) for seed in range(20))
    for number, nodes in enumerate(graphs):
        if (value := rewarding.best_of_all_policies(nodes)[0]) > -math.inf:
            assert_holds(zermelo.solve(TalliedAlone(graphs=graphs), moves=[number]), value, 1e-4)


def test_a_maze_has_its_shortest_solutions_counted(engine):
    solution = zermelo.solve(Maze(side=5), whole=True)
    assert (solution.value, solution.distance, solution.shortest_solutions) == ((-8,), 8, math.comb(8, 4))
    assert solution.at_distance == (1, 2, 3, 4, 5, 4, 3, 2, 1)


@pytest.mark.parametrize("kind", [Stepped, Tallied, SteppedAlone])
def test_a_loop_that_pays_is_refused_by_its_move(kind):
    nodes = ((0, (1, 2), 0, (0, 0)), (0, (0, 2), 0, (1, 0)), (0, (), 0, ()))
    with pytest.raises(zermelo.InputError, match='reward on a loop: the move "0", after the moves 0 0,'):
        zermelo.solve(kind(graphs=(nodes,)))


def test_a_free_stall_beside_costs_keeps_the_steps_and_is_refused_for_a_total_in_the_state():
    nodes = ((0, (1,), 0, (5,)), (0, (2, 1, 1), 0, (-3, 0, -1)), (0, (), 0, ()))
    assert zermelo.solve(SteppedAlone(graphs=(nodes,))).value == (5,)
    with pytest.raises(zermelo.InputError, match="for ever at no cost.*zermelo.Step"):
        zermelo.solve(TalliedAlone(graphs=(nodes,)))


def test_a_total_that_comes_back_with_its_position_is_no_reward_on_a_loop():
    nodes = ((0, (1, 2), 0, (2, -1)), (1, (0, 2), 0, (-2, 1)), (0, (), 0, ()))
    assert zermelo.solve(Tallied(graphs=(nodes,))).value == (0, 0)


class Shares(zermelo.Game):
    """Three players take from a row of prizes in turn, and the next player gets a third as much."""

    players = 3
    prizes: tuple = (4, 1, 7, 2, 9, 3, 5)

    def start(self):
        return 0, len(self.prizes)

    def turn(self, row):
        return (len(self.prizes) - row[1] + row[0]) % 3

    def moves(self, row):
        return ["left", "right"] if row[0] < row[1] else []

    def gains(self, row, move):
        prize = self.prizes[row[0] if move == "left" else row[1] - 1]
        return tuple((prize, Fraction(prize, 3), 0)[(player - self.turn(row)) % 3] for player in range(3))

    def play(self, row, move):
        return zermelo.Step((row[0] + 1, row[1]) if move == "left" else (row[0], row[1] - 1), self.gains(row, move))

    def payoffs(self, row):
        return 0, 0, 1


def test_each_player_may_have_rewards_and_they_may_be_fractions(engine):
    game = Shares()

    def best(row):
        steps = [game.play(row, move) for move in game.moves(row)]
        options = [tuple(map(sum, zip(best(step.state), step.reward))) for step in steps]
        return max(options, key=lambda paid: paid[game.turn(row)]) if options else game.payoffs(row)

    solution = zermelo.solve(game, whole=True)
    assert (solution.value, solution.positions, solution.engine) == (best((0, 7)), 36, engine)
    assert solution.at((2, 5)).value == best((2, 5)) and (2, 5) in solution.policy and (0, 7) in list(solution.policy)


@pytest.mark.thorough
def test_rewards_too_fine_for_a_word_are_still_exact():
    class Fine(Stepped):
        def play(self, state, move):
            after = super().play(state, move)
            return zermelo.Step(after.state, after.reward + Fraction(1, 3**50)) if state[0] >= 0 else after

    for number, nodes in enumerate(PLAIN[:5]):
        finer = [(*node[:3], [gain + Fraction(1, 3**50) for gain in node[3]]) for node in nodes]
        assert zermelo.solve(Fine(graphs=PLAIN), moves=[number], whole=True).value[0] == rewarding.to_come(finer)[0]


@pytest.mark.thorough
def test_the_other_commands_count_the_rewards():
    game = Stepped(graphs=PLAIN[:4])
    values = [rewarding.to_come(nodes)[0] for nodes in PLAIN[:4]]
    report = zermelo.balance(game)
    assert report.value[0] == max(values) and all(ban.loss >= 0 for ban in report.move_bans)
    small = Stepped(graphs=(rewarded_graph(1, 6),))
    assert zermelo.solve(small, all=True).equilibria[0].payoffs[0] == rewarding.to_come(small.graphs[0])[0]
    assert zermelo.solve(Maze(), budget=3).estimate <= -6


def test_a_reward_that_is_no_number_is_refused():
    class Odd(Maze):
        def play(self, cell, move):
            return zermelo.Step((3, 3), (1, 2))

    with pytest.raises(zermelo.RulesError, match="a Step's reward"):
        zermelo.solve(Odd())
