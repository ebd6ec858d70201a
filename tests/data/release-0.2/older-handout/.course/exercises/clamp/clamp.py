def clamp(value: float, low: float, high: float) -> float:
    """Return the number from low to high that is nearest to value."""
    raise NotImplementedError


if __name__ == "__main__":
    print("When you have written clamp, try print(clamp(12, 0, 10)) here.")
