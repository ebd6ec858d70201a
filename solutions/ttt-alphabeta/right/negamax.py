"""Negamax, which tells the end of a game by its having no children."""


def negamax(node, sign, low, high, children, score):
    below = children(node)
    if not below:
        return sign * score(node)
    best = float("-inf")
    while below and best < high:
        best = max(best, -negamax(below.pop(0), -sign, -high, -max(low, best), children, score))
    return best


def alphabeta(node, maximizing, children, score):
    sign = 1 if maximizing else -1
    return sign * negamax(node, sign, float("-inf"), float("inf"), children, score)
