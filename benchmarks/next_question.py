"""How long each strategy takes to fit, and to give the next question, on a large catalogue.

    python -m benchmarks.next_question
    python -m benchmarks.next_question --ratings 48715350 --items 8362    # Netflix's shape

The ratings are made up. Times are of one core.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.netflix_shaped import made_up_data
from firstrate.core.profiles import Profile
from firstrate.core.training import Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.registry import STRATEGIES

ATTRIBUTES, QUESTIONS = 30, 200


def waits(strategy, random):
    """The seconds before each question, for a user who knows every other item."""
    asked, ratings, seconds = np.empty(0, np.int64), random.integers(1, 6, QUESTIONS) * 1.0, []
    for _ in range(QUESTIONS):
        profile = Profile(asked[::2], ratings[: len(asked[::2])], asked[1::2])
        start = time.process_time()
        asked = np.append(asked, strategy.ask(profile, 1))
        seconds.append(time.process_time() - start)
    return np.array(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--ratings", type=int, default=2_000_000)
    parser.add_argument("--items", type=int, default=60_000)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    training = Training.of(made_up_data(options.ratings, options.items, 0), None, 0)
    attributes = (random.random((options.items, ATTRIBUTES)) < 0.15).astype(np.uint8)
    print(f"| Strategy | Fit (s) | Median of {QUESTIONS} questions (ms) | Longest (ms) |")
    print("|---|--:|--:|--:|")
    for name in ("random", "popular", "designed", "adaptive", "resolving"):
        start = time.process_time()
        # A new object each time, so that no strategy finds the items counted already.
        strategy = fit_model(name, STRATEGIES[name], replace(training, attributes=attributes))
        fit, times = time.process_time() - start, 1000 * waits(strategy, random)
        print(f"| {name} | {fit:.2f} | {np.median(times):.2f} | {times.max():.2f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
