# caught-by: test_practice_courses
# advice: Your runner starts well, but later runs into an obstacle and does not jump or duck.
#   Compare the last distance that it saw with its speed, which is the length of one step.
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 1.5:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
