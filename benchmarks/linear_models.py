"""Fit time, peak memory and scoring time of `ease` and `newcomer` on large synthetic data.

    python -m benchmarks.linear_models [--seed 0] [--shape RATINGS ITEMS]... [--methods ease]

Each fit runs in a new process with one thread, on a memory-mapped index, as in the workflow.
"""

import argparse
import tempfile
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from benchmarks.expansion import as_job, timed
from benchmarks.netflix_shaped import ITEMS, RATINGS, write_prepared
from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.profile import Profile
from firstrate.collaborative.training import Training
from firstrate.datasets.store import Prepared
from firstrate.seeds import generator

METHODS = {"ease": Ease, "newcomer": Newcomer}
SHAPES = [(RATINGS, ITEMS), (5_000_000, 60_000)]
PROFILES = 200


def build_index(folder, ratings, items, seed):
    write_prepared(folder, ratings, items, seed)
    training = Training.from_prepared(Prepared(folder), None, seed)
    (folder / "index").mkdir()
    training.save(folder / "index")
    return f"{len(training.users):,} | {items:,} | {len(training.rows.items):,}"


def scoring_milliseconds(model, training, size):
    random = generator(training.seed, "profiles")
    chances = training.item_counts / training.item_counts.sum()
    profiles = [
        Profile(
            random.choice(len(chances), size, replace=False, p=chances),
            random.choice(training.rows.levels, size),
        )
        for _ in range(PROFILES)
    ]
    seconds, _ = timed(list, (model.score(profile).max() for profile in profiles))
    return seconds / PROFILES * 1000


def measure(folder, method, max_items):
    import scipy.linalg  # noqa: F401  The limit only reaches a BLAS that is already loaded.

    threadpool_limits(1)
    training, saved = Training.open(folder / "index"), folder / "model.joblib"
    seconds, model = timed(METHODS[method](max_items).fit, training)
    joblib.dump(model, saved)
    model = joblib.load(saved, mmap_mode="r")
    short, long = (scoring_milliseconds(model, training, size) for size in (5, 100))
    size = saved.stat().st_size
    return f"{seconds:.0f} | {size / 1e6:.0f} | {short:.2f} | {long:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shape", type=int, nargs=2, action="append", metavar=("RATINGS", "ITEMS"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--max-items", type=int, default=6000)
    options = parser.parse_args()
    print(
        "| Users | Items | Ratings | Method | Fit (CPU s) | Model (MB) "
        "| Score, N = 5 (ms) | Score, N = 100 (ms) | Peak memory (GB) |"
    )
    print("|---" * 9 + "|")
    for ratings, items in options.shape or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            shape, _ = as_job(build_index, Path(scratch), ratings, items, options.seed)
            for method in options.methods:
                figures, peak = as_job(measure, Path(scratch), method, options.max_items)
                print(f"| {shape} | {method} | {figures} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    main()
