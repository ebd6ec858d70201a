"""Play an rps-arena bot against the 43 RoShamBo competition bots of open-spiel.

    pip install open-spiel
    python benchmarks/roshambo.py [--bot FILE | --entrant NAME] [--matches N] [--first-seed N]

A return is wins minus losses over one match of 1,000 throws. Seeds below 1,000 are for tuning,
so the default range is one on which no setting of the reference bot was chosen.
"""

import argparse
import ctypes
import math
import random
import runpy
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

ROOT = Path(__file__).resolve().parent.parent
MOVES = ("rock", "paper", "scissors")  # in open-spiel's order
THROWS = 1000

try:
    import pyspiel
except ImportError:
    sys.exit("This benchmark needs open-spiel: pip install open-spiel")


class Entrant:
    """One of the 43 in our bot's seat, to compare this benchmark with the published figures."""

    def __init__(self, game, name, rng):
        self.bot = pyspiel.make_roshambo_bot(0, name, THROWS)
        self.state = game.new_initial_state()
        self.move = None

    def choose(self, opponent_last):
        if opponent_last is not None:
            self.state.apply_actions([self.move, MOVES.index(opponent_last)])
        self.move = self.bot.step(self.state)
        return MOVES[self.move]


def play_match(game, bot_class, name, seed):
    """Return the bot's wins minus losses, and the CPU seconds that it used."""
    # The opponents draw from the C library's generator. Theirs and ours are seeded apart.
    ctypes.CDLL(None).srandom(random.Random(f"opponent {name} {seed}").getrandbits(31))
    opponent = pyspiel.make_roshambo_bot(1, name, THROWS)
    bot = bot_class(random.Random(f"bot {name} {seed}"))
    state = game.new_initial_state()
    opponent_last = None
    seconds = 0.0
    for _ in range(THROWS):
        start = time.process_time()
        move = bot.choose(opponent_last)
        seconds += time.process_time() - start
        reply = opponent.step(state)
        state.apply_actions([MOVES.index(move), reply])
        opponent_last = MOVES[reply]
    return state.returns()[0], seconds


def standard_error(values):
    return stdev(values) / math.sqrt(len(values))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    seat = parser.add_mutually_exclusive_group()
    seat.add_argument("--bot", type=Path, default=ROOT / "solutions/rps-arena/bot.py")
    seat.add_argument("--entrant", choices=pyspiel.roshambo_bot_names(), metavar="NAME")
    parser.add_argument("--matches", type=int, default=50, help="against each opponent")
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    if options.matches < 2:
        parser.error("a standard error needs --matches 2 or more")
    if not options.bot.is_file():
        parser.error(f"no such file: {options.bot}")

    game = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={THROWS})")
    if options.entrant:
        bot_class = partial(Entrant, game, options.entrant)
    else:
        sys.path += [str(options.bot.parent), str(ROOT / "exercises/rps-arena")]
        bot_class = runpy.run_path(str(options.bot))["Bot"]
    seeds = range(options.first_seed, options.first_seed + options.matches)

    returns = {}
    seconds = 0.0
    for name in pyspiel.roshambo_bot_names():
        matches = [play_match(game, bot_class, name, seed) for seed in seeds]
        returns[name] = results = [result for result, _ in matches]
        seconds += sum(used for _, used in matches)
        print(f"{name:16} {fmean(results):7.1f} +- {standard_error(results):.1f}", flush=True)

    # The opponents are fixed, so the uncertainty is that of one mean over all of them per seed.
    means = [fmean(results) for results in zip(*returns.values(), strict=True)]
    worst = min(returns, key=lambda name: fmean(returns[name]))
    print(f"\n{len(returns)} opponents, seeds {seeds[0]} to {seeds[-1]}, +- one standard error")
    print(f"mean return     {fmean(means):.1f} +- {standard_error(means):.1f}")
    print(
        f"worst opponent  {fmean(returns[worst]):.1f} +- {standard_error(returns[worst]):.1f}"
        f" ({worst})"
    )
    print(f"time per throw  {1000 * seconds / (len(returns) * len(seeds) * THROWS):.3f} ms")


if __name__ == "__main__":
    main()
