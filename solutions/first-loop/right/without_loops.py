def count_wins(results):
    return results.count("W")


def turns_needed(pile, take):
    return (pile + take - 1) // take
