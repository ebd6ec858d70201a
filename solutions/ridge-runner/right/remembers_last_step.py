"""Keep state: measure the last step from the change in distance, and never read the speed."""

ACTIONS = {"rock": "jump", "gap": "jump", "branch": "duck"}
previous = None


def policy(seen):
    global previous
    before, previous = previous, seen["distance"]
    if before is not None and previous is not None and previous < 1.2 * (before - previous) < 4:
        return ACTIONS[seen["kind"]]
    return "run"
