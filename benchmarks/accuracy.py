"""The accuracy tables: each method's P@5 on real data sets, and `newcomer`'s gain over the best.

    python -m benchmarks.accuracy CONFIG arrivals|given_n [--seed 2027] [--datasets NAME ...]

CONFIG names the data sets. Every eligible user is evaluated. A gain's interval is Fieller's,
over users and fits, against the method that is best in hindsight.
"""

import argparse
from math import inf
from pathlib import Path
from zlib import crc32

import pandas as pd

import firstrate
from firstrate.analysis.statistics import Fits, Sample, ratio_interval
from firstrate.experiment.configs import read_config

METHODS = [
    "popular",
    "most_liked",
    "trending",
    "knn_cosine",
    "item_knn",
    "rp3beta",
    "als",
    "ease",
    "newcomer",
]
STUDIES = {
    "arrivals": {"folds": 4, "given": [0, 2, 5, 10]},
    "given_n": {"folds": 3, "given": [2, 5, 10]},
}


def fits_of(users):
    return Fits(users.index.get_level_values("fold").to_numpy(float))


def gain(users):
    """The gain of `newcomer` over the best other column of users x methods."""
    rival = users.drop(columns="newcomer").mean().idxmax()
    ours, theirs = users["newcomer"].to_numpy(), users[rival].to_numpy()
    low, high = ratio_interval(ours, theirs, fits_of(users)) or (-inf, inf)
    return (
        f"{ours.mean() / theirs.mean() - 1:+.1%} ({low - 1:+.1%} to {high - 1:+.1%}) over {rival}"
    )


def describe(result):
    cells = result.scores.query("metric == 'p@5'")
    by_size = cells.pivot(index=["size", "user", "fold"], columns="method", values="value")
    users = by_size.query("size > 0").groupby(["user", "fold"]).mean()
    table = by_size.groupby("size").mean().T
    table["N > 0"] = users.mean()
    table["low"], table["high"] = Sample.of(users.to_numpy().T, fits_of(users)).interval()
    print(f"{len(users)} users\n{table.sort_values('N > 0').round(3)}\nN > 0: {gain(users)}")
    for size, rows in by_size.groupby("size"):
        print(f"N = {size}: {gain(rows)}")
    odd = users[[crc32(user.encode()) % 2 == 1 for user, _ in users.index]]
    print(f"The {len(odd)} users with an odd checksum, N > 0: {gain(odd)}")
    for extra in (result.periods, result.tuning):
        if extra is not None:
            print(extra.to_string(index=False), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("config", type=Path)
    parser.add_argument("protocol", choices=STUDIES)
    parser.add_argument("--datasets", nargs="+")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    pd.set_option("display.width", 200)
    keys = {"users": "all", "metrics": ["p@5"], "seed": options.seed, "trials": options.trials}
    for name in options.datasets or read_config(options.config)["datasets"]:
        data = firstrate.load(name, config=options.config)
        print(f"\n## {name}, {options.protocol}")
        study = STUDIES[options.protocol] | keys
        describe(firstrate.evaluate(data, options.protocol, METHODS, cores=options.cores, **study))


if __name__ == "__main__":
    main()
