# caught-by: test_every_small_case
# advice: You handle a number that is too small. What happens to one that is too large?


def clamp(value: float, low: float, high: float) -> float:
    if low > high:
        raise ValueError("low must not be greater than high")
    return max(low, value)
