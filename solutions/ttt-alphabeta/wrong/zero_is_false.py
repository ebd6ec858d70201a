# caught-by: test_zero_and_negative_scores
# advice: Your search does not notice the end of a game when its score is 0. Does your test for
#   the end of the game treat 0 and None differently?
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
