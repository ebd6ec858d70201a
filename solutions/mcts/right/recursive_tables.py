"""No node objects: tables keyed by the line of play, recursion, and wins counted from 0 to 1."""

from collections import Counter
from math import inf, log, sqrt


def ucb(total, visits, parent_visits, c):
    return total / visits + c * sqrt(log(parent_visits) / visits) if visits else inf


def playout(state, children, result, rng):
    options = children(state)
    if not options:
        return result(state)
    return -playout(options[rng.randrange(len(options))], children, result, rng)


def mcts(state, children, result, playouts, rng):
    visits, wins, options = Counter(), Counter(), {}

    def visit(line):
        """Return the share of a win for the player who made the last move of `line`."""
        if line not in options:
            options[line] = [(*line, child) for child in children(line[-1])]
        if options[line] and (visits[line] or len(line) == 1):
            n = visits[line]
            share = 1 - visit(max(options[line], key=lambda o: ucb(wins[o], visits[o], n, 0.7)))
        else:
            share = (1 - playout(line[-1], children, result, rng)) / 2
        visits[line] += 1
        wins[line] += share
        return share

    for _ in range(playouts):
        visit((state,))
    tried = [line for line in options[(state,)] if visits[line]]
    return max(tried, key=lambda line: wins[line] / visits[line])[-1]
