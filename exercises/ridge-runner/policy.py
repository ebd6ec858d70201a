"""Steer a runner along the ridge."""

from ridge import Seen, score


def policy(seen: Seen) -> str:
    """Return "jump", "duck" or "run".

    `seen` is a dictionary such as {"distance": 12.5, "kind": "gap", "width": 4, "speed": 1.2}.
    After the last obstacle, its distance, kind and width are None.
    """
    return "run"


if __name__ == "__main__":
    print("Mean distance on the practice courses:", score(policy), "of 1000")
