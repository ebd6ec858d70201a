"""Time your table beside a direct look at the rules."""

import sys
import timeit
from collections.abc import Callable
from itertools import product

from results_table import build_results_table, look_up

RULES = {"water": {"fire"}, "fire": {"grass"}, "grass": {"water"}}
ROUNDS = list(product(RULES, repeat=2))


def first_wins(rules: dict[str, set[str]], a: str, b: str) -> bool:
    return b in rules[a]


def look_up_pair(pairs: dict[tuple[str, str], str], a: str, b: str) -> str:
    return pairs[a, b]


def nanoseconds(function: Callable[..., object], data: object) -> float:
    """The time of one call. Other programs can only slow a trial, so the fastest trial counts."""
    names = {"function": function, "data": data, "rounds": ROUNDS}
    trials = timeit.repeat(
        "for a, b in rounds: function(data, a, b)", number=1000, repeat=25, globals=names
    )
    return min(trials) / (1000 * len(ROUNDS)) * 1e9


def main() -> None:
    table = build_results_table({move: set(beaten) for move, beaten in RULES.items()})
    if not table:
        sys.exit(f"build_results_table returned {table!r}. Run the checks to learn more.")
    pairs = {(a, b): look_up(table, a, b) for a, b in ROUNDS}
    for (a, b), result in pairs.items():
        if result not in ("tie", f"{a} wins", f"{b} wins"):
            sys.exit(
                f"look_up(table, {a!r}, {b!r}) returned {result!r}. Run the checks to learn more."
            )

    print("Nanoseconds (billionths of a second) for one call; shorter is faster.\n")
    yours, direct = nanoseconds(look_up, table), nanoseconds(first_wins, RULES)
    times = {
        "your look_up(table, a, b)": yours,
        "direct: b in rules[a]": direct,
        "a table with keys (a, b)": nanoseconds(look_up_pair, pairs),
    }
    for label, time in times.items():
        print(f"{label:26} {time:5.0f}  {'#' * round(36 * time / max(times.values()))}")
    print(f"\nYour table takes {yours / direct:.1f} times as long as the direct lookup.")
    print("The direct lookup does a little less: it says only whether a wins.")
    print(f"Tuple keys give the whole result, but need {len(pairs)} entries, not {len(table)}.")


if __name__ == "__main__":
    main()
