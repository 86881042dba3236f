"""Discounted CFR (Brown and Sandholm), with their exponents 3/2, 0 and 2, as a kernel that does a list of jobs."""

from typing import NamedTuple

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real, root
from zermelo.compiler.marks import kernel
from zermelo.hidden.cfr_layout import BLOCK, HEIGHT, MATRIX, START, WIDTH, Layout

# A job is one of these, a player, and where a range of blocks, leaves or decisions starts and ends.
BLOCKS, LEAVES, LEARN, PLAN, REPLY, SETTLE = range(6)
JOB = 4
GRAIN = 10**9  # the average strategy is settled in so many parts, so that it is exactly the one that is proved


class Tables(NamedTuple):
    """By sequence. A job that uses `worths` up leaves them 0."""

    plans: Floats
    worths: Floats
    regrets: Floats
    averages: Floats
    shares: Ints


@kernel
def work(layout: Layout, tables: Tables, jobs: Ints, players: int, first_round: int, rounds: int) -> None:
    for count in range(first_round, first_round + rounds):
        for job in range(0, len(jobs), JOB):
            kind, player, start, end = jobs[job], jobs[job + 1], jobs[job + 2], jobs[job + 3]
            if kind == BLOCKS:
                _add_blocks(layout, tables, player, start, end)
            elif kind == LEAVES:
                _add_leaves(layout, tables, players, start, end)
            elif kind == LEARN:
                _learn(layout, tables, start, end, real(count) * root(real(count)))
            elif kind == PLAN:
                _plan(layout, tables, start, end, real(count) * count)
            elif kind == REPLY:
                _reply(layout, tables, start, end)
            else:
                _settle(layout, tables, start, end)


@kernel
def _add_blocks(layout: Layout, tables: Tables, player: int, start: int, end: int) -> None:
    """Most of the other player's sequences are not played at all, and cost only a look."""
    blocks, members = layout.blocks, layout.members
    for block in range(start * BLOCK, end * BLOCK, BLOCK):
        mine = blocks[block + START] + player * blocks[block + HEIGHT]
        theirs = blocks[block + START] + (1 - player) * blocks[block + HEIGHT]
        count, cell = blocks[block + HEIGHT + player], blocks[block + MATRIX + player]
        for other in range(theirs, theirs + blocks[block + WIDTH - player]):
            if (weight := tables.plans[members[other]]) != 0.0:
                for own in range(count):
                    tables.worths[members[mine + own]] += weight * layout.matrices[cell + own]
            cell += count


@kernel
def _add_leaves(layout: Layout, tables: Tables, players: int, start: int, end: int) -> None:
    for leaf in range(start, end):
        gain = layout.gains[leaf]
        for other in range(leaf * players + 1, (leaf + 1) * players):
            gain *= tables.plans[layout.loose[other]]
        tables.worths[layout.loose[leaf * players]] += gain


@kernel
def _learn(layout: Layout, tables: Tables, start: int, end: int, age: float) -> None:
    worths, regrets, kept = tables.worths, tables.regrets, age / (age + 1.0)
    for decision in range(end - 1, start - 1, -1):
        first, last = layout.firsts[decision], layout.firsts[decision + 1]
        total, weighed, plain = 0.0, 0.0, 0.0
        for move in range(first, last):
            regret = max(regrets[move], 0.0)
            total, weighed, plain = total + regret, weighed + regret * worths[move], plain + worths[move]
        now = weighed / total if total > 0.0 else plain / (last - first)
        for move in range(first, last):
            regret = regrets[move] + worths[move] - now
            regret *= kept if regret > 0.0 else 0.5
            regrets[move], worths[move] = regret if abs(regret) > 1e-100 else 0.0, 0.0  # tiny floats are slow
        worths[layout.parents[decision]] += now


@kernel
def _plan(layout: Layout, tables: Tables, start: int, end: int, weight: float) -> None:
    plans, regrets = tables.plans, tables.regrets
    for decision in range(start, end):
        first, last, reach = layout.firsts[decision], layout.firsts[decision + 1], plans[layout.parents[decision]]
        if reach == 0.0:
            for move in range(first, last):
                plans[move] = 0.0
            continue
        total = 0.0
        for move in range(first, last):
            total += max(regrets[move], 0.0)
        for move in range(first, last):
            plans[move] = reach * (max(regrets[move], 0.0) / total if total > 0.0 else 1.0 / (last - first))
            tables.averages[move] += weight * plans[move]


@kernel
def _reply(layout: Layout, tables: Tables, start: int, end: int) -> None:
    worths = tables.worths
    for decision in range(end - 1, start - 1, -1):
        best = worths[layout.firsts[decision]]
        for move in range(layout.firsts[decision], layout.firsts[decision + 1]):
            best, worths[move] = max(best, worths[move]), 0.0
        worths[layout.parents[decision]] += best


@kernel
def _settle(layout: Layout, tables: Tables, start: int, end: int) -> None:
    """Round the average strategy, and make it the plan. Where it has never come, the regrets stand in."""
    averages, shares = tables.averages, tables.shares
    for decision in range(start, end):
        first, last = layout.firsts[decision], layout.firsts[decision + 1]
        total, top, left = 0.0, first, GRAIN
        for move in range(first, last):
            total += averages[move]
        for move in range(first, last):
            shares[move] = int(averages[move] / total * GRAIN) if total > 0.0 else 0
            left -= shares[move]
            if shares[move] > shares[top] or (total == 0.0 and tables.regrets[move] > tables.regrets[top]):
                top = move
        shares[top] += left
        for move in range(first, last):
            tables.plans[move] = tables.plans[layout.parents[decision]] * (real(shares[move]) / GRAIN)
