# caught-by: test_practice_courses
# advice: Your runner jumps into a branch. Which key of seen says what is coming?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 1.5 * seen["speed"]:
        return "jump"
    return "run"
