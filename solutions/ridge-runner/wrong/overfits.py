# caught-by: test_held_out_distance
# advice: Your policy works on the practice courses. But it ducks too early for a branch near the
#   start. How far does a slow runner move during a duck? How far does a fast runner move?
def policy(seen):
    if seen["distance"] is not None and seen["distance"] <= 2.5:
        return "duck" if seen["kind"] == "branch" else "jump"
    return "run"
