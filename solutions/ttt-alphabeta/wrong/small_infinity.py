# caught-by: test_extreme_scores
# advice: Your search starts with a large number, but these scores are even larger. Which value in
#   the module `math` is larger than every number?
def alphabeta(node, maximizing, children, score, alpha=-1000, beta=1000):
    result = score(node)
    if result is not None:
        return result
    best = -1000 if maximizing else 1000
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
