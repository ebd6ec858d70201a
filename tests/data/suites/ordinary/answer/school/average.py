WRONG = False


def average(scores):
    return sum(scores) / (len(scores) + WRONG)
