# Another right answer, written differently: `grade verify` proves that it gets full marks too.


def clamp(value: float, low: float, high: float) -> float:
    if high < low:
        raise ValueError(f"there is no number from {low} to {high}")
    return sorted([low, value, high])[1]
