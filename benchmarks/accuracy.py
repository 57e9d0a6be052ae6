"""The accuracy tables: each method's P@5 on real data sets, and `newcomer`'s gain over the best.

    python -m benchmarks.accuracy CONFIG later|next|given_n [--datasets NAME ...] [--methods ...]

CONFIG names the data sets. `later` and `next` are the replay with that `test`. Every eligible user
is evaluated, and a mean is over all lists. A gain's interval is Fieller's, over users and fits,
against the method that is best in hindsight.
"""

import argparse
from math import inf
from pathlib import Path

import pandas as pd

import firstrate
from firstrate.analysis.statistics import Fits, ratio_interval
from firstrate.experiment.configs import read_config

FROZEN = ["knn_cosine", "item_knn", "rp3beta", "als", "ease"]
PLAIN = ["popular", "most_liked", "trending"]
REPLAYED = [*PLAIN, "random", "segment", "rules", "session_knn", "similar_text", *FROZEN]
STUDIES = {
    "later": ("arrivals", REPLAYED, {}),
    "next": ("arrivals", REPLAYED, {"test": "next"}),
    "given_n": ("given_n", PLAIN + FROZEN, {"folds": 3, "given": [2, 5, 10]}),
}


def gain(lists, folds):
    """The gain of `newcomer` over the best other column of lists x methods."""
    rival = lists.drop(columns="newcomer").mean().idxmax()
    users = lists.groupby("user").sum()
    ours, theirs = users["newcomer"].to_numpy(), users[rival].to_numpy()
    low, high = ratio_interval(ours, theirs, Fits(folds[users.index].to_numpy(float))) or (
        -inf,
        inf,
    )
    return f"{ours.sum() / theirs.sum() - 1:+.1%} ({low - 1:+.1%} to {high - 1:+.1%}) over {rival}"


def describe(result):
    cells = result.scores.query("metric == 'p@5'")
    lists = cells.pivot(index=["size", "user"], columns="method", values="value")
    table = lists.groupby("size").mean().T.assign(all=lists.mean())
    if (stale := result.fits.groupby("method")["never_updated"].mean()).notna().any():
        table["never updated"] = stale
    print(f"{len(result.users)} users, {len(lists)} lists\n{table.sort_values('all').round(4)}")
    if "newcomer" in lists:
        folds = result.users.set_index("user")["fold"]
        print(f"All lists: {gain(lists, folds)}")
        for size, rows in lists.groupby("size"):
            print(f"N = {size}, {len(rows)} lists: {gain(rows, folds)}")
    if result.tuning is not None:
        print(result.tuning.query("at_edge").to_string(index=False), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("config", type=Path)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--datasets", nargs="+")
    parser.add_argument("--methods", nargs="+", help="names, or classes such as module.Class")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    pd.set_option("display.width", 200)
    protocol, rivals, keys = STUDIES[options.study]
    keys |= {"users": "all", "metrics": ["p@5"], "seed": options.seed, "trials": options.trials}
    for name in options.datasets or read_config(options.config)["datasets"]:
        data = firstrate.load(name, config=options.config)
        is_described = data.catalogue.table.num_columns > 2 or (data.titles != data.items).any()
        usable = [rival for rival in rivals if is_described or rival != "similar_text"]
        print(f"\n## {name}, {options.study}")
        methods = options.methods or [*usable, "newcomer"]
        describe(firstrate.evaluate(data, protocol, methods, cores=options.cores, **keys))


if __name__ == "__main__":
    main()
