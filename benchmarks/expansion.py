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
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import process_time

import joblib
import numpy as np
import pandas as pd

from benchmarks.netflix_shaped import ITEMS, RATINGS, made_up_data
from benchmarks.plain_scipy import PlainScipy, as_dictionary, list_metrics
from firstrate.collaborative.expressions import PAPER_EXPANDERS, paper_grid, parse
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.core.profiles import Profiles
from firstrate.core.training import Training
from firstrate.methods.naming import resolve
from firstrate.methods.registry import METHODS
from firstrate.ranking.holdout import cases_in_order
from firstrate.ranking.lists import ScoreRows, tie_salts, top_lists, user_batches
from firstrate.scoring.expansions import score_expansions
from firstrate.scoring.fitted import Fitted
from firstrate.scoring.recommenders import KEPT_PREDICTIONS
from firstrate.splits.given_n import other_users, split_users

METRICS = ["p@5", "ap", "ndcg@10", "recall@20", "empty"]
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


def given_n(split, sizes, metrics=METRICS, **changes):
    """What a Given-N study tells a scoring step."""
    told = {"split": split, "sizes": sizes, "metrics": metrics}
    told |= {
        "cases": partial(cases_in_order, test="later", largest=max(sizes)),
        "fold": 0,
        "repeat": 0,
    }
    return told | {"novelty": 0, "keep": True} | changes


def grid_cells(training, split, sizes, names, knn, similarity=None, **changes):
    methods, _ = resolve(names, METHODS, knn, "lists")
    fitted = Fitted(similarity or ItemSimilarity().fit(training), [])
    told = given_n(split, sizes, **changes)
    return score_expansions(training, list(names), methods, similarity=fitted, **told)


def shown_and_relevant(training, split, sizes):
    cases = cases_in_order(training, split, sizes, "later", max(sizes))
    return ((shown, cases.relevant.row(case)) for case, shown in enumerate(cases.shown))


def top_items(model, training, profiles, count):
    """Each profile's list, made in batches as a study makes them."""
    everyone, lists = Profiles.of(profiles), []
    for batch in map(everyone.part, user_batches(len(everyone), len(training.items))):
        rows = ScoreRows.dense(model.score_many(batch))
        salts = tie_salts(training.item_keys, batch.rated)
        lists += [*top_lists(rows, salts, batch.rated, training.item_keys, count).items]
    return [items[items >= 0] for items in lists]


def make_index(folder, ratings, items, seed):
    data = made_up_data(ratings, items, seed)
    split = split_users(data, min(1_000, len(data.users) // 4), 1, max(LIST_SIZES), seed, seed)
    start = process_time()
    training = other_users(data, split, 0, 0.9, None, seed)
    del data
    training.save(folder / "index")
    joblib.dump(ItemSimilarity().fit(training), folder / "similarity")
    split.to_parquet(folder / "split.parquet")
    return process_time() - start


def load(folder):
    split, similarity = (
        pd.read_parquet(folder / "split.parquet"),
        joblib.load(folder / "similarity", "c"),
    )
    return Training.open(folder / "index"), split, similarity


def first_users(split, count):
    return split[split.user.isin(split.user.unique()[:count])]


def one_list(training, split, knn, plain, similarity):
    model = UserKNN(**knn).fit(training, similarity.postings_)
    shown = [profile for profile, _ in shown_and_relevant(training, split, LIST_SIZES)]

    def ours():
        return top_items(model, training, shown, KEPT_PREDICTIONS)

    def theirs():
        return [plain.recommend(as_dictionary(each), None, KEPT_PREDICTIONS)[0] for each in shown]

    ours()
    (fast, lists), (slow, expected) = timed(ours), timed(theirs)
    return len(shown), slow, fast, sum(map(np.array_equal, lists, expected))


def whole_grid(training, split, knn, plain, similarity):
    # The baseline gets the index's item similarities too: computing them would dwarf the rest.
    plain.item_row = similarity.row
    ours = partial(grid_cells, training, split, COMPARED_SIZES, GRID, knn, similarity, keep=False)
    ours()
    fast, cells = timed(ours)

    def theirs():
        return [
            list_metrics(plain.recommend(as_dictionary(shown), expression)[0], relevant)
            for shown, relevant in shown_and_relevant(training, split, COMPARED_SIZES)
            for expression in GRID.values()
        ]

    slow, expected = timed(theirs)
    same = np.isclose(cells[list(METRICS)], expected, rtol=0, atol=1e-12).all(axis=1)
    return len(cells), slow, fast, same.sum()


def shard(folder, users, knn):
    """Seconds for the whole grid, for one user at one N."""
    training, split, similarity = load(folder)
    run = partial(grid_cells, training, names=GRID, knn=knn, similarity=similarity, keep=False)
    run(first_users(split, 1), [2])
    seconds, cells = timed(run, first_users(split, users), GRID_SIZES)
    return seconds * len(GRID) / len(cells)


def side_by_side(options):
    folder = options.folder / f"{options.ratings}-{options.items}-{options.seed}"
    if not (folder / "split.parquet").exists():
        as_job(make_index, folder, options.ratings, options.items, options.seed)
    # SciPy would spend half its time faulting in the large arrays that it has just freed.
    os.environ.update(MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_=str(2**33))
    as_job(compare, folder, options.users, options.grid_users)


def compare(folder, list_users, grid_users):
    training, split, similarity = load(folder)
    print(f"{len(training.rows.items):,} training ratings of {len(training.items):,} items\n")
    print("| Task | kNN | Lists | SciPy, ms a list | firstrate, ms a list | Speed-up | Equal |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for knn in SETTINGS:
        plain = PlainScipy(training, **knn)
        for task, (lists, slow, fast, same) in (
            (
                "One list",
                one_list(training, first_users(split, list_users), knn, plain, similarity),
            ),
            (
                "The grid",
                whole_grid(training, first_users(split, grid_users), knn, plain, similarity),
            ),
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
        folder = options.folder / f"{ratings}-{options.items}-{options.seed}"
        seconds, peak = as_job(make_index, folder, ratings, options.items, options.seed)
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
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.folder or Path(scratch)
        (side_by_side if options.growth is None else growth)(options)


if __name__ == "__main__":
    main()
