"""Compare what an earlier release stored with what this one makes of it."""


def includes(new, old):
    """Later versions may add fields."""
    if isinstance(old, dict):
        return all(key in new and includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return new == old
