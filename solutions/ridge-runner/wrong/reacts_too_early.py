# caught-by: test_practice_courses
# advice: Your runner reacts so early that the move is over before the obstacle is.
#   A jump lasts 6 steps and a duck 5: how far is that at this speed?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 5:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
