"""Judge every round of a game once, and keep the results in a table."""

from pathlib import Path

Table = dict[frozenset[str], str]


def build_results_table(rules: dict[str, set[str]]) -> Table:
    """Map each frozenset of two moves to "water wins" and so on, and of one move to "tie"."""
    return {}


def look_up(table: Table, a: str, b: str) -> str:
    """Return the table's result for `a` against `b`. Raise KeyError for a non-move."""
    return "not written yet"


def save_table(table: Table, path: Path) -> None:
    """Write the table to the file at `path`, in any format."""


def load_table(path: Path) -> Table:
    """Return the table that `save_table` wrote to `path`."""
    return {}


if __name__ == "__main__":
    elements = build_results_table({"water": {"fire"}, "fire": {"grass"}, "grass": {"water"}})
    print("The table:", elements)
    print("grass against fire:", look_up(elements, "grass", "fire"))
