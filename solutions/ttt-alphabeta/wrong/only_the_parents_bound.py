# caught-by: test_prunes_deep_in_the_tree
# advice: You prune with the value from one level above, but you forget the values from higher
#   levels. Do you pass both `alpha` and `beta` to every level?
import math


def alphabeta(node, maximizing, children, score, alpha=-math.inf, beta=math.inf):
    result = score(node)
    if result is not None:
        return result
    best = -math.inf if maximizing else math.inf
    for child in children(node):
        if maximizing:
            value = alphabeta(child, False, children, score, alpha=best)
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            value = alphabeta(child, True, children, score, beta=best)
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best
