def clamp(value: float, low: float, high: float) -> float:
    """Return the number from low to high that is nearest to value."""
    if low > high:
        raise ValueError("low must not be greater than high")
    return max(low, min(value, high))
