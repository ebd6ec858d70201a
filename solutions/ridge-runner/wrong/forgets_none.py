# caught-by: test_gives_an_answer
# advice: After the last obstacle, the distance is None, which is not a number. What should the
#   runner do when there is no obstacle left?
def policy(seen):
    if seen["distance"] <= 1.5 * seen["speed"]:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
