"""Steer a runner along the ridge, by measuring distance in steps.

Reacting within 1.5 steps is early enough, because one step cannot cover that distance. It is also
late enough: 4.5 steps of a jump are left for a gap of 4, and 3.5 steps of a duck for a branch of 3,
and no step is shorter than 1. So it works on every course, not only on those that were tried.
"""

from ridge import Seen

REACTION_STEPS = 1.5


def policy(seen: Seen) -> str:
    """Return "jump", "duck" or "run"."""
    if seen["distance"] is None or seen["distance"] > REACTION_STEPS * seen["speed"]:
        return "run"
    return "duck" if seen["kind"] == "branch" else "jump"
