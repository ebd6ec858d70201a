# caught-by: test_backwards_range
# advice: Your function answers even when there is no answer. Which number lies from 10 up to 0?


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
