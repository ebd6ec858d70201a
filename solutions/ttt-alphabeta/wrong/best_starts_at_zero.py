# caught-by: test_zero_and_negative_scores
# advice: Every move here has a score below zero, but you return 0. With which number does the
#   maximizer's best value start?
import math


def alphabeta(node, maximizing, children, score, alpha=-math.inf, beta=math.inf):
    result = score(node)
    if result is not None:
        return result
    best = 0 if maximizing else math.inf
    for child in children(node):
        value = alphabeta(child, not maximizing, children, score, alpha, beta)
        if maximizing:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best
