"""Fit time, peak memory and scoring time of `ease` and `newcomer` on large synthetic data.

    python -m benchmarks.linear_models [--seed 0] [--shape RATINGS ITEMS]... [--methods ease]

Each fit runs in a new process with one thread, on a memory-mapped index, as in the workflow.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.netflix_shaped import ITEMS, RATINGS, write_prepared
from firstrate.collaborative.ease import Ease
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
    start = time.process_time()
    for profile in profiles:
        assert np.isfinite(model.score(profile)).all()
    return (time.process_time() - start) / PROFILES * 1000


def measure(folder, method, max_items):
    import scipy.linalg  # noqa: F401  The limit only reaches a BLAS that is already loaded.

    threadpool_limits(1)
    training, saved = Training.open(folder / "index"), folder / "model.joblib"
    start = time.process_time()
    joblib.dump(METHODS[method](max_items).fit(training), saved)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    model = joblib.load(saved, mmap_mode="r")
    short, long = (scoring_milliseconds(model, training, size) for size in (5, 100))
    size = saved.stat().st_size
    return f"{seconds:.0f} | {peak / 1e9:.1f} | {size / 1e6:.0f} | {short:.2f} | {long:.2f}"


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shape", type=int, nargs=2, action="append", metavar=("RATINGS", "ITEMS"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--max-items", type=int, default=6000)
    options = parser.parse_args()
    print(
        "| Users | Items | Ratings | Method | Fit (CPU s) | Peak memory (GB) | Model (MB) "
        "| Score, N = 5 (ms) | Score, N = 100 (ms) |"
    )
    print("|---" * 9 + "|")
    for ratings, items in options.shape or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            shape = in_new_process(build_index, Path(scratch), ratings, items, options.seed)
            for method in options.methods:
                figures = in_new_process(measure, Path(scratch), method, options.max_items)
                print(f"| {shape} | {method} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
