"""Lists for many users, side by side with irspack and with the first release.

    python -m benchmarks.serving [--users 10000] [--events LOG] [--against CHECKOUT]

Each user shows 2, 5 or 10 ratings of a real user. Times are the least CPU seconds of a few turns,
on one thread. Ours runs from a data frame of ids to a data frame of ids. irspack is given its
sparse matrix and returns column numbers, and is timed at its best size of batch.
`--events` takes the Online Retail log in place of the demo data, for `ease`. `--against` names a
checkout of release 0.1.0 that has a `.venv`, whose `newcomer` makes one list at a time.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from irspack import DenseSLIMRecommender
from irspack.utils.id_mapping import retrieve_recommend_from_score
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

import firstrate
from firstrate.collaborative.baselines.ease import CORE_ITEMS

PENALTY = 81
TURNS = 3
RETAIL = {
    "columns": {"user": "CustomerID", "item": "StockCode", "timestamp": "InvoiceDate"},
    "keep": {"Quantity": {"min": 1}},
}
# The release's list without its reasons, which `recommend_many` does not give either.
RELEASE = """
import json, sys, time
import numpy as np
from threadpoolctl import threadpool_limits
from firstrate import Profile
from firstrate.serving.recommending import _top
from firstrate.serving.setting import Setting

setting = Setting(None, None, None, lambda text: None)
model, known = setting.recommender(setting.method("newcomer")), setting.catalogue.most_rated()
rows = {item: row for row, item in enumerate(setting.catalogue.items)}
people, seconds = json.load(sys.stdin), []
with threadpool_limits(1):
    for turn in range(3):
        start = time.process_time()
        for items, ratings in people:
            profile = Profile(np.array([rows[it] for it in items]), np.array(ratings))
            unrated = known[~np.isin(known, profile.items)]
            unrated[_top(model.score(profile)[unrated], 10)]
        seconds.append(time.process_time() - start)
print(min(seconds) / len(people))
"""


def least_seconds(work):
    seconds = []
    for _ in range(TURNS):
        start = process_time()
        result = work()
        seconds.append(process_time() - start)
    return min(seconds), result


def draw_people(data, count):
    random, (users, items, values) = np.random.default_rng(0), data.ratings
    starts = np.searchsorted(users, np.arange(len(data.users) + 1))
    shown = [
        random.permutation(np.arange(starts[user], starts[user + 1]))[: (2, 5, 10)[place % 3]]
        for place, user in enumerate(random.integers(len(data.users), size=count))
    ]
    entries, owners = np.concatenate(shown), np.repeat(np.arange(count), [*map(len, shown)])
    return pd.DataFrame(
        {"user": owners, "item": data.items[items[entries]], "rating": values[entries]}
    )


def against_irspack(data, people):
    params = {"penalty": PENALTY, "taper": 1, "input": "rated", "max_items": len(data.items)}
    model = firstrate.fit({"class": "ease", "params": params}, data, "given_n", cores=1)
    ours, lists = least_seconds(lambda: model.recommend_many(people))

    def binary(rows, columns):
        shape = rows.max() + 1, len(data.items)
        return csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)

    training = binary(*data.ratings[:2])
    unit = np.sort(training.getnnz(axis=0))[-CORE_ITEMS:].mean()
    rival = DenseSLIMRecommender(training, PENALTY * unit).learn()
    # In this order SciPy need not copy its weights for each batch.
    rival._W = np.ascontiguousarray(rival.W)
    shown = binary(people["user"], pd.Index(data.items).get_indexer(people["item"]))

    def in_batches(size):
        batches = (shown[first : first + size] for first in range(0, shown.shape[0], size))
        scores = map(rival.get_score_cold_user_remove_seen, batches)
        return [top for it in scores for top in retrieve_recommend_from_score(it, [], 10, 1)]

    theirs, tops = min(least_seconds(lambda size=size: in_batches(size)) for size in (128, 1024))
    pairs = {(user, data.items[item]) for user, top in enumerate(tops) for item, _ in top}
    same = np.mean([pair in pairs for pair in zip(lists["user"], lists["item"], strict=True)])
    print(
        f"ease, {len(data.items):,} items: ours {ours:.3f} s, irspack {theirs:.3f} s, "
        f"{theirs / ours:.2f} times as fast; {same:.2%} of the listed items agree"
    )


def against_release(people, checkout):
    model = firstrate.fit("newcomer", firstrate.load(format="demo"), "given_n", cores=1)
    seconds, _ = least_seconds(lambda: model.recommend_many(people))
    ours = 1000 * seconds / people["user"].nunique()
    line = f"newcomer, {len(model.catalogue.items):,} items: ours {ours:.3f} ms a list"
    if checkout:
        some = people[people["user"] < 600].groupby("user")
        told = json.dumps([(it["item"].tolist(), it["rating"].tolist()) for _, it in some])
        with tempfile.TemporaryDirectory() as folder:
            command = [checkout.absolute() / ".venv/bin/python", "-c", RELEASE]
            theirs = 1000 * float(subprocess.check_output(command, input=told.encode(), cwd=folder))
        line += f", the release {theirs:.3f} ms, {theirs / ours:.1f} times as fast"
    print(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=10_000)
    parser.add_argument("--events", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--methods", nargs="+", default=["ease", "newcomer"])
    options = parser.parse_args()
    with threadpool_limits(1):
        if "ease" in options.methods:
            log = {"format": "events", "events": options.events, **RETAIL}
            data = (
                firstrate.load(**log) if options.events else firstrate.load("demo")
            ).established()
            against_irspack(data, draw_people(data, options.users))
        if "newcomer" in options.methods:
            people = draw_people(firstrate.load(format="demo"), options.users)
            against_release(people, options.against)


if __name__ == "__main__":
    main()
