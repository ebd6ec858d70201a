# caught-by: test_skips_a_move_that_cannot_matter
# advice: Your values are right, but you look at a move that cannot change the result. Do you pass
#   `alpha` and `beta` to each call? Does your loop stop before it looks at the next child?
import math


def alphabeta(node, maximizing, children, score, alpha=-math.inf, beta=math.inf):
    result = score(node)
    if result is not None:
        return result
    best = -math.inf if maximizing else math.inf
    for child in children(node):
        value = alphabeta(child, not maximizing, children, score)
        if maximizing:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best
