"""Times the kNN and the expansion grid against plain SciPy, on Netflix-shaped ratings.

    python -m benchmarks.expansion             # one list and the grid, side by side
    python -m benchmarks.expansion --growth    # 5, 50 and 100 million ratings

Times are processor time on one core. Both sides start warm. `Equal` counts the lists on which they
agree: on the top 20 for one list, and on every metric of the whole list for the grid.
"""

import argparse
import os
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pandas as pd

from benchmarks.netflix_shaped import ITEMS, RATINGS, write_prepared
from benchmarks.plain_scipy import PlainScipy, as_dictionary, list_metrics
from firstrate.collaborative.expressions import PAPER_EXPANDERS, paper_grid, parse
from firstrate.collaborative.grid import evaluate_expansions
from firstrate.collaborative.index import build_index
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.protocol import KEPT_PREDICTIONS, cases
from firstrate.collaborative.split import split_users
from firstrate.collaborative.training import Training
from firstrate.datasets.store import Prepared
from firstrate.ranking.lists import METRICS, checked_scores, top_items

SETTINGS = [
    {"neighbors": 25, "similarity": similarity, "scoring": scoring}
    for similarity, scoring in (("pearson", "mean"), ("corated_cosine", "mean"), ("cosine", "sum"))
]
GRID = {name: None if name == "knn" else parse(name, PAPER_EXPANDERS) for name in paper_grid()}
GRID_SIZES = range(2, 11)
COMPARED_SIZES = 2, 6, 10
LIST_SIZES = range(2, 13)


def timed(function, *arguments):
    start = process_time()
    result = function(*arguments)
    return process_time() - start, result


def _with_peak(function, *arguments):
    result = function(*arguments)
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def as_job(function, *arguments):
    """The result, and the peak memory in GB of a new process, mapped pages included."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def make_index(folder, seed):
    prepared = Prepared(folder)
    users = min(1_000, len(prepared.users) // 4)
    split = split_users(prepared, users, 1, max(LIST_SIZES), seed)
    split.to_parquet(folder / "split.parquet")
    return timed(build_index, prepared, split, 0, 0.9, None, seed, folder / "index")[0]


def load(folder):
    return Training.open(folder / "index"), pd.read_parquet(folder / "split.parquet")


def first_users(split, count):
    return split[split.user.isin(split.user.unique()[:count])]


def generated(options, ratings):
    folder = options.folder / f"{ratings}-{options.items}-{options.seed}"
    if not (folder / "card.json").exists():
        as_job(write_prepared, folder, ratings, options.items, options.seed)
    return folder


def one_list(training, split, knn, plain):
    model, shown = (
        UserKNN(**knn).fit(training),
        [c.shown for c in cases(training, split, LIST_SIZES)],
    )

    def ours():
        scored = (checked_scores("knn", model.score(each), len(training.items)) for each in shown)
        return [
            top_items(training, *pair, KEPT_PREDICTIONS).items
            for pair in zip(shown, scored, strict=True)
        ]

    def theirs():
        return [plain.recommend(as_dictionary(each), None, KEPT_PREDICTIONS)[0] for each in shown]

    ours()
    (fast, lists), (slow, expected) = timed(ours), timed(theirs)
    return len(shown), slow, fast, sum(map(np.array_equal, lists, expected))


def whole_grid(training, split, knn, plain):
    # The baseline gets the index's item similarities too: computing them would dwarf the rest.
    plain.item_row = ItemSimilarity(training).row
    arguments = training, split, COMPARED_SIZES, GRID, knn, {}, False
    evaluate_expansions(*arguments)
    fast, cells = timed(evaluate_expansions, *arguments)

    def theirs():
        return [
            list_metrics(plain.recommend(as_dictionary(case.shown), expression)[0], case.relevant)
            for case in cases(training, split, COMPARED_SIZES)
            for expression in GRID.values()
        ]

    slow, expected = timed(theirs)
    same = np.isclose(cells[list(METRICS)], expected, rtol=0, atol=1e-12).all(axis=1)
    return len(cells), slow, fast, same.sum()


def shard(folder, users, knn):
    """Seconds for the whole grid, for one user at one N."""
    training, split = load(folder)
    evaluate_expansions(training, first_users(split, 1), [2], GRID, knn, {}, False)
    split = first_users(split, users)
    seconds, cells = timed(evaluate_expansions, training, split, GRID_SIZES, GRID, knn, {}, False)
    return seconds * len(GRID) / len(cells)


def side_by_side(options):
    folder = generated(options, options.ratings)
    if not (folder / "index").exists():
        as_job(make_index, folder, options.seed)
    # SciPy would spend half its time faulting in the large arrays that it has just freed.
    os.environ.update(MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_=str(2**33))
    as_job(compare, folder, options.users, options.grid_users)


def compare(folder, list_users, grid_users):
    training, split = load(folder)
    print(f"{len(training.rows.items):,} training ratings of {len(training.items):,} items\n")
    print("| Task | kNN | Lists | SciPy, ms a list | firstrate, ms a list | Speed-up | Equal |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for knn in SETTINGS:
        plain = PlainScipy(training, **knn)
        for task, (lists, slow, fast, same) in (
            ("One list", one_list(training, first_users(split, list_users), knn, plain)),
            ("The grid", whole_grid(training, first_users(split, grid_users), knn, plain)),
        ):
            print(
                f"| {task} | {knn['similarity']}, {knn['scoring']} | {lists} "
                f"| {1e3 * slow / lists:.2f} | {1e3 * fast / lists:.3f} | {slow / fast:.1f}x "
                f"| {same} |",
                flush=True,
            )
        del plain


def growth(options):
    names = " | ".join(f"{knn['similarity']} grid, ms" for knn in SETTINGS)
    print(f"| Ratings | Index, s | Index job, GB | {names} | Shard job, GB |")
    print("|--:" * (4 + len(SETTINGS)) + "|")
    for ratings in options.growth or (5_000_000, 50_000_000, 100_000_000):
        folder = generated(options, ratings)
        seconds, peak = as_job(make_index, folder, options.seed)
        shards = [as_job(shard, folder, options.shard_users, knn) for knn in SETTINGS]
        times = " | ".join(f"{1e3 * each:.1f}" for each, _ in shards)
        largest = max(memory for _, memory in shards)
        print(f"| {ratings:,} | {seconds:.1f} | {peak:.2f} | {times} | {largest:.2f} |", flush=True)
    print(f"\nA grid is all {len(GRID)} methods for one user at one N.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ratings", type=int, default=RATINGS)
    parser.add_argument("--items", type=int, default=ITEMS)
    parser.add_argument("--users", type=int, default=50, help="for one list, each at N = 2 to 12")
    parser.add_argument("--grid-users", type=int, default=4, help="each at N = 2, 6 and 10")
    parser.add_argument("--growth", type=int, nargs="*", metavar="RATINGS")
    parser.add_argument("--shard-users", type=int, default=10, help="for --growth")
    parser.add_argument("--folder", type=Path, help="keep the data here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.folder or Path(scratch)
        (side_by_side if options.growth is None else growth)(options)


if __name__ == "__main__":
    main()
