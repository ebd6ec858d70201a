# caught-by: test_held_out_distance
# advice: Your policy fits the practice courses, but ducks too early for a branch near the start.
#   How far does a duck carry a slow runner, and how far a fast one?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 2.5:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
