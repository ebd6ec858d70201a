# caught-by: test_builds_small_tables
# advice: Your table has the wins, but not the ties. What is the key for fire against fire?
import json
from pathlib import Path

Table = dict[frozenset[str], str]


def build_results_table(rules: dict[str, set[str]]) -> Table:
    """Map each frozenset of two moves to "water wins" and so on, and of one move to "tie"."""
    table = {}
    for move, beaten in rules.items():
        for loser in beaten:
            table[frozenset([move, loser])] = f"{move} wins"
    return table


def look_up(table: Table, a: str, b: str) -> str:
    """Return the table's result for `a` against `b`. Raise KeyError for a non-move."""
    return table[frozenset([a, b])]


def save_table(table: Table, path: Path) -> None:
    """Write the table as rows of JSON, which has lists but no sets."""
    rows = [(sorted(moves), result) for moves, result in table.items()]
    path.write_text(json.dumps(rows))


def load_table(path: Path) -> Table:
    """Return the table that `save_table` wrote to `path`."""
    rows = json.loads(path.read_text())
    return {frozenset(moves): result for moves, result in rows}
