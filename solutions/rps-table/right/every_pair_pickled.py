"""Judge every ordered pair, and let pickle choose the format."""

import pickle


def judge(rules, a, b):
    if b in rules[a]:
        return a + " wins"
    if a in rules[b]:
        return b + " wins"
    return "tie"


def build_results_table(rules):
    return {frozenset({a, b}): judge(rules, a, b) for a in rules for b in rules}


def look_up(table, a, b):
    for moves, result in table.items():
        if moves == {a, b}:
            return result
    raise KeyError((a, b))


def save_table(table, path):
    with open(path, "wb") as file:
        pickle.dump(table, file)


def load_table(path):
    with open(path, "rb") as file:
        return pickle.load(file)
