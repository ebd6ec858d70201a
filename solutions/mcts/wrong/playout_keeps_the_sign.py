# caught-by: test_playout_example
# advice: `result` gives the outcome for the player whose turn it is at the end. After an odd
#   number of moves, is that the same player as at the start?
import math


class Node:
    def __init__(self, state, children):
        self.state = state
        self.untried = list(children(state))
        self.tried = []
        self.visits = 0
        self.total = 0


def ucb(total, visits, parent_visits, c):
    if visits == 0:
        return math.inf
    return total / visits + c * math.sqrt(math.log(parent_visits) / visits)


def playout(state, children, result, rng):
    options = children(state)
    if not options:
        return result(state)
    return playout(rng.choice(options), children, result, rng)


def mcts(state, children, result, playouts, rng):
    root = Node(state, children)
    for _ in range(playouts):
        node = root
        path = [root]
        while node.tried and not node.untried:
            node = max(node.tried, key=lambda n: ucb(n.total, n.visits, node.visits, 1.4))
            path.append(node)
        if node.untried:
            node.tried.append(Node(node.untried.pop(), children))
            node = node.tried[-1]
            path.append(node)
        value = playout(node.state, children, result, rng)
        for node in reversed(path):
            value = -value
            node.total += value
            node.visits += 1
    return max(root.tried, key=lambda n: n.visits).state
