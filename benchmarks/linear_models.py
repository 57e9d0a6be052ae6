"""Fit time, peak memory and scoring time of `ease` and `newcomer` on large synthetic data.

    python -m benchmarks.linear_models [--shape RATINGS ITEMS]... [--methods ease] [--arrivals]

Each fit runs in a new process with one thread, on a memory-mapped index, as in the workflow.
`ease` is fitted once, without tuning. `newcomer`'s time includes its rehearsals.
"""

import argparse
import pickle
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.expansion import as_job, timed
from benchmarks.netflix_shaped import ITEMS, RATINGS, made_up_data
from firstrate.core.log import Log
from firstrate.core.profiles import Profile, Profiles
from firstrate.core.training import Rehearsal, Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.registry import METHODS
from firstrate.ranking.lists import user_batches
from firstrate.seeds import generator
from firstrate.splits.arrivals import rehearse

SHAPES = [(RATINGS, ITEMS), (5_000_000, 60_000)]
PROFILES = {5: 10_000, 100: 200}


def build_index(folder, ratings, items, seed, arrivals):
    training = Training.of(made_up_data(ratings, items, seed), None, seed)
    if arrivals:
        times = np.repeat(np.arange(len(training.users)) * 60.0, np.diff(training.rows.start))
        times += generator(seed, "times").exponential(86_400, len(times))
        training = Training.of(replace(training.data, log=Log(training.rows, times)), None, seed)
    training.save(folder)
    return f"{len(training.users):,} | {items:,} | {len(training.rows.items):,}"


def scoring_milliseconds(model, training, size, count):
    random, rows = generator(training.seed, "profiles"), training.rows
    drawn = rows.items[random.integers(len(rows.items), size=(count, 2 * size))].astype(np.int64)
    shown = (np.array(list(dict.fromkeys(items)))[:size] for items in drawn)
    profiles = Profiles.of(Profile(it, random.choice(rows.levels, len(it))) for it in shown)
    batches = map(profiles.part, user_batches(count, len(training.items)))
    seconds, _ = timed(list, (len(model.score_many(batch)) for batch in batches))
    return seconds / count * 1000


def measure(folder, name):
    import scipy.linalg  # noqa: F401  The limit only reaches a BLAS that is already loaded.

    threadpool_limits(1)
    training = Training.open(folder)
    if training.times is not None:
        training = replace(
            training, rehearsal=Rehearsal(partial(rehearse, test="later"), [2, 5, 10])
        )
    seconds, model = timed(fit_model, name, METHODS[name], training)
    short, long = (scoring_milliseconds(model, training, *it) for it in PROFILES.items())
    return f"{seconds:.0f} | {len(pickle.dumps(model, 5)) / 1e6:.0f} | {short:.2f} | {long:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shape", type=int, nargs=2, action="append", metavar=("RATINGS", "ITEMS"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["ease", "newcomer"])
    parser.add_argument("--arrivals", action="store_true", help="add times, and rehearse in time")
    options = parser.parse_args()
    print(
        "| Users | Items | Ratings | Method | Fit (CPU s) | Model (MB) "
        "| A list, N = 5 (ms) | A list, N = 100 (ms) | Peak memory (GB) |"
    )
    print("|---" * 9 + "|")
    for ratings, items in options.shape or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch) / "index"
            shape, _ = as_job(build_index, index, ratings, items, options.seed, options.arrivals)
            for method in options.methods:
                figures, peak = as_job(measure, index, method)
                print(f"| {shape} | {method} | {figures} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    main()
