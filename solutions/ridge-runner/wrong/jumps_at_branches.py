# caught-by: test_practice_courses
# advice: Your runner jumps into a branch. Which key of `seen` tells you the kind of the next
#   obstacle?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 1.5 * seen["speed"]:
        return "jump"
    return "run"
