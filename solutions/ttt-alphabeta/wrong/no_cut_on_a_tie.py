# caught-by: test_prunes_on_a_tie
# advice: You prune when a move is worse than an earlier move, but not when it is equally good.
#   Can the remaining children change the result when `alpha` is equal to `beta`?
import math


def alphabeta(node, maximizing, children, score, alpha=-math.inf, beta=math.inf):
    result = score(node)
    if result is not None:
        return result
    best = -math.inf if maximizing else math.inf
    for child in children(node):
        value = alphabeta(child, not maximizing, children, score, alpha, beta)
        if maximizing:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha > beta:
            break
    return best
