# caught-by: test_zero_and_negative_scores
# advice: Your search misses the end of a game that scores 0.
#   Does your test for "the game has ended" treat 0 differently from None?
import math


def alphabeta(node, maximizing, children, score, alpha=-math.inf, beta=math.inf):
    result = score(node)
    if result:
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
        if alpha >= beta:
            break
    return best
