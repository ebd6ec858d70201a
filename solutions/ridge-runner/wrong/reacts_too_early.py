# caught-by: test_practice_courses
# advice: Your runner jumps or ducks too early, and runs normally again before the end of the
#   obstacle. A jump lasts 6 steps, and a duck lasts 5. How far is that at this speed?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 5:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
