"""Each method's score over all of a finished study's sizes, and one method's gain over it.

python -m benchmarks.gains results/STUDY METHOD [--top 10]
"""

import argparse
from pathlib import Path

import pandas as pd

from firstrate.analysis.statistics import Sample, ratio_interval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("method", help="whose gain over the others to give")
    parser.add_argument("--top", type=int, default=15, help="how many of the best to list")
    options = parser.parse_args()
    headline = [("metric", "in", ["mae", "p@5"])]
    scores = pd.read_parquet(options.results / "scores.parquet", filters=headline)
    sign = -1 if scores["metric"].iloc[0] == "mae" else 1
    labels = (scores["method"] + " " + scores["variant"]).str.strip()
    users = scores.pivot_table("value", "user", labels)
    # A method that the sweep does not reach is the same in every variant.
    users = users.loc[:, ~users.T.duplicated()]
    ours = users.loc[:, users.columns.str.split().str[0] == options.method].to_numpy()[:, 0]
    print(f"{len(users)} users\n\n| Method | Mean (95% interval) | Gain of {options.method} |")
    print("|---" * 3 + "|")
    for name in (sign * users.mean()).nlargest(options.top).index:
        theirs = users[name].to_numpy()
        low, high = Sample.of(theirs).interval()
        least, most = sorted(sign * (ratio - 1) for ratio in ratio_interval(ours, theirs) or (0, 0))
        gain = f"{sign * (ours.mean() / theirs.mean() - 1):.1%} ({least:.1%} to {most:.1%})"
        print(f"| {name} | {theirs.mean():.3f} ({low:.3f} to {high:.3f}) | {gain} |")


if __name__ == "__main__":
    main()
