# caught-by: test_backwards_range
# advice: No number is at least 10 and at most 0. What should clamp(5, 10, 0) do?


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
