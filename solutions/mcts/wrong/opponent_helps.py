# caught-by: test_expects_good_replies
# advice: Your search expects the opponent to choose the move that is best for you. When it is the
#   opponent's turn, for which player are the totals?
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
    return -playout(rng.choice(options), children, result, rng)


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
        if len(path) % 2 == 0:
            value = -value
        for node in path:
            node.total += value
            node.visits += 1
    return max(root.tried, key=lambda n: n.visits).state
