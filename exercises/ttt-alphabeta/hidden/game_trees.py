"""Games to search, a textbook search to compare with, and a way to count a student's nodes.

A tree is a number (the game has ended) or a tuple of trees.
"""

import math
import random
from functools import cache
from itertools import count, product

import pytest
import ttt_oracle as oracle


def textbook(tree, maximizing, alpha=-math.inf, beta=math.inf):
    """Return the value, and how many nodes alpha-beta looks at."""
    if not isinstance(tree, tuple):
        return tree, 1
    values, nodes = [], 1
    for child in tree:
        value, below = textbook(child, not maximizing, alpha, beta)
        values.append(value)
        nodes += below
        if maximizing:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return (max(values) if maximizing else min(values)), nodes


@cache
def tic_tac_toe(board):
    return tuple(map(tic_tac_toe, oracle.moves(board).values())) or oracle.outcome(board)


def two_by_two():
    """Every game of two moves with two choices each, and scores -1, 0 or 1."""
    return [((a, b), (c, d)) for a, b, c, d in product((1, 0, -1), repeat=4)]


def random_tree(rng, depth):
    if depth == 0:
        return rng.randint(-9, 9)
    # Some lines end early, so that a leaf's depth says nothing about whose turn it is.
    depths = rng.choices((depth - 1, 0), weights=(5, 1), k=rng.randint(1, 3))
    return tuple(random_tree(rng, below) for below in depths)


def random_trees():
    """The same 60 uneven games on every run, smallest first."""
    rng = random.Random(1)
    trees = [random_tree(rng, depth) for depth in (3, 4, 5) for _ in range(20)]
    return sorted(trees, key=lambda tree: len(repr(tree)))


class Game:
    """A tree behind nodes that reveal nothing: numbers, unless `labels` yields something else."""

    def __init__(self, tree, limit=math.inf, complaint="", labels=None):
        self.labels = labels or count(1001)
        self.limit, self.complaint = limit, complaint
        self.subtrees, self.next_nodes, self.asked = {}, {}, set()
        self.root = self.new_node(tree)

    def new_node(self, tree):
        node = next(self.labels)
        self.subtrees[node] = tree
        return node

    def visit(self, node):
        try:
            tree = self.subtrees[node]
        except (KeyError, TypeError):
            pytest.fail(
                "score and children need a node: the one that you were given, or one from a list "
                "that children returned. You passed something else."
            )
        self.asked.add(node)
        if len(self.asked) > self.limit:
            pytest.fail(self.complaint)
        return tree

    def children(self, node):
        tree = self.visit(node)
        if node not in self.next_nodes:
            below = tree if isinstance(tree, tuple) else ()
            self.next_nodes[node] = [self.new_node(child) for child in below]
        return list(self.next_nodes[node])

    def score(self, node):
        tree = self.visit(node)
        return None if isinstance(tree, tuple) else tree
