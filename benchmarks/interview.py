"""What a strategy's questions give `newcomer`, beside ten questions about the most rated items.

    python -m benchmarks.interview ml-latest-small.zip movietweetings-100k online-retail.zip

Every eligible user is interviewed, in folds. Only one half is reported, by the CRC-32 of the id:
the strategies were designed on the even half. Intervals are 95% and paired by user.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np

import firstrate
from benchmarks.tuned_comparison import load
from firstrate.analysis.statistics import Sample
from firstrate.methods.registry import BEST_STRATEGY

DATA_SETS = ("movielens", "movietweetings", "retail")
QUESTIONS = [0, 3, 5, 10]


def user_scores(data, options):
    """P@5 as users x (strategy, questions), averaged over the repeats."""
    keys = {key: getattr(options, key) for key in ("folds", "repeats", "seed", "cores")}
    keys |= {"users": "all", "questions": QUESTIONS, "sweep": {"ask": ["popular", *options.ask]}}
    scores = firstrate.evaluate(data, "interview", ["newcomer"], metrics=["p@5"], **keys).scores
    scores = scores[scores["metric"] == "p@5"].astype({"user": str, "variant": str})
    is_odd = scores["user"].map(lambda user: zlib.crc32(user.encode()) % 2 == 1)
    scores = scores[is_odd == (options.half == "odd")]
    return scores.pivot_table("value", "user", [scores["variant"].str.removeprefix("ask="), "size"])


def gain(ours, popular):
    """The relative gain and its variance, by the delta method."""
    ratio = ours.mean() / popular.mean()
    return ratio - 1, (ours - ratio * popular).var() / len(ours) / popular.mean() ** 2


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in DATA_SETS:
        parser.add_argument(name, type=Path)
    parser.add_argument("--ask", nargs="+", default=[BEST_STRATEGY], help="beside `popular`")
    parser.add_argument("--half", choices=["odd", "even"], default="odd")
    for name, default in {"folds": 4, "repeats": 3, "seed": 0, "cores": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    print("| Data | Users | Strategy | Questions | P@5 | Minus ten popular |\n" + "|---" * 6 + "|")
    tables = {}
    for name in DATA_SETS:
        table = tables[name] = user_scores(load(name, getattr(options, name).resolve()), options)
        for (strategy, count), scores in table.items():
            lead = (scores - table["popular", 10]).to_numpy()
            low, high = Sample.of(lead).interval()
            told = f"{scores.mean():.4f} | {lead.mean():+.4f} ({low:+.4f} to {high:+.4f})"
            print(f"| {name} | {len(table)} | {strategy} | {count} | {told} |", flush=True)
    for strategy in options.ask:
        print(f"\n{strategy}:")
        for count in (5, 3):
            met = [
                k
                for k, it in tables.items()
                if gain(it[strategy, count], it["popular", 10])[0] >= 0
            ]
            print(f"- {count} questions match ten popular ones on: {', '.join(met) or 'none'}")
        gains, variances = np.transpose(
            [gain(it[strategy, 10], it["popular", 10]) for it in tables.values()]
        )
        mean, error = gains.mean(), 1.96 * np.sqrt(variances.sum()) / len(gains)
        each = ", ".join(f"{it:+.1%}" for it in gains)
        print(
            f"- at ten: {mean:+.1%} on average ({mean - error:+.1%} to {mean + error:+.1%}); {each}"
        )


if __name__ == "__main__":
    main()
