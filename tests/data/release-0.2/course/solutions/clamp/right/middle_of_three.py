# This is another right answer. `grade verify` makes sure that it also gets the full score.


def clamp(value: float, low: float, high: float) -> float:
    if high < low:
        raise ValueError(f"there is no number from {low} to {high}")
    return sorted([low, value, high])[1]
