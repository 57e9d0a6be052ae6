"""Our tuned baselines beside irspack's own tuning of the same models, on the same split.

    python benchmarks/tuned_comparison.py retail online-retail.zip --trials 20 --cores 2
    python benchmarks/tuned_comparison.py movielens ml-latest-small.zip --protocol arrivals

irspack runs its own `tune`, with its own ranges, sampler, early stopping and threads. It is
validated on the users of our first rehearsal, by P@5, and is spared the items that nobody has met.
It cannot tune its input, so it gets the one that is our default. Our `ease` runs its trials on the
3,000 most met items, as it always does. irspack's time covers tuning, the last fit and its own
evaluator. Ours is the whole of `firstrate.evaluate`, with the split, the other metrics and the
tests. Neither covers imports or compilation.
"""

import argparse
import contextlib
import io
import logging
import os
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import irspack
import numpy as np
import optuna
import pandas as pd
from scipy import sparse, stats
from threadpoolctl import threadpool_limits

import firstrate
from firstrate.collaborative.baselines.feedback import INPUTS
from firstrate.core.training import Rehearsal
from firstrate.experiment.arguments import study_of
from firstrate.experiment.in_memory import Runner
from firstrate.metrics import metric_named
from firstrate.ranking.judging import Judge
from firstrate.ranking.rehearsals import rehearse_at_random
from firstrate.scoring.recommender_tuning import rehearsals_for_tuning
from firstrate.splits import arrivals

RIVALS = {
    "item_knn": irspack.CosineKNNRecommender,
    "rp3beta": irspack.RP3betaRecommender,
    "als": irspack.IALSRecommender,
    "ease": irspack.DenseSLIMRecommender,
}
SIZES = [2, 5, 10]
# As our `ease` does. Without it, irspack's takes many times longer on the films.
MOST_DENSE_ITEMS = 6000


def load(kind, path):
    if kind == "movielens":
        return firstrate.load(format="movielens", source=str(path))
    if kind == "movietweetings":
        files = {"ratings": str(path / "ratings.dat"), "items": str(path / "movies.dat")}
        return firstrate.load(format="table", scale={"min": 0, "max": 10}, **files)
    columns = {"user": "CustomerID", "item": "StockCode", "timestamp": "InvoiceDate"}
    keep = {"Quantity": {"min": 1}}
    return firstrate.load(format="events", events=str(path), columns=columns, keep=keep)


def folds(data, protocol, keys, seed):
    """Each fold's training set and cases, as `evaluate` makes them."""
    study = study_of({"data": data}, protocol, ["popular"], keys)
    runner = Runner({"data": data})
    for step in study.steps(next(iter(study.variants)), seed):
        wanted = [runner.add(step.after[name], "data") for name in ("training", "split")]
        training, split = runner.run(wanted, 1, "Splitting").values()
        split = split[split["fold"] == step.settings["fold"]]
        play = (
            partial(arrivals.rehearse, test="later")
            if protocol == "arrivals"
            else rehearse_at_random
        )
        training = replace(training, rehearsal=Rehearsal(play, SIZES))
        sources = {"data": data} if "data" in step.after else {}
        yield training, step.settings["cases"](training, split, SIZES, **sources)


class Problem:
    """A training set and its cases as irspack's matrices."""

    def __init__(self, training, cases, most_items, values):
        self.width, self.values = len(training.items), values
        matrix = sparse.csr_matrix(training.matrix, copy=True)
        matrix.data = values(matrix.data)
        matrix.eliminate_zeros()
        counts = matrix.getnnz(0)
        self.items = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:most_items]
        self.matrix = matrix[:, self.items]
        shown = self.inputs(cases.shown)
        relevant, hidden = self.narrowed(cases.relevant), self.narrowed(cases.hidden)
        self.evaluator = irspack.EvaluatorWithColdUser(
            shown, relevant, cutoff=5, target_metric="precision", masked_interactions=hidden
        )

    def narrowed(self, sets, values=None):
        if values is None:  # Items that came after the fit are beyond irspack's matrices.
            sets = sets.keeping(sets.items < self.width)
        matrix = sparse.csr_matrix(sets.matrix(self.width, values), dtype=float)[:, self.items]
        matrix.eliminate_zeros()
        return matrix

    def inputs(self, profiles):
        return self.narrowed(profiles.rated, self.values(profiles.ratings))

    def ranker(self, model):
        def score_many(profiles):
            scores = np.full((len(profiles), self.width), np.nan)
            scores[:, self.items] = model.get_score_cold_user(self.inputs(profiles))
            return scores

        return SimpleNamespace(score_many=score_many)


def by_irspack(name, training, cases, options):
    """The seconds that it takes, and each user's P@5 at each size."""
    most = MOST_DENSE_ITEMS if name == "ease" else None
    scale = training.scale
    values = {
        "graded": lambda ratings: (ratings - scale.min + scale.step) / (scale.span + scale.step),
        "liked": lambda ratings: (ratings >= training.relevant) * 1.0,
        "rated": np.ones_like,
    }[options.input]
    validation = Problem(*rehearsals_for_tuning(training)[0], most, values)
    test, rival = Problem(training, cases, most, values), RIVALS[name]
    quiet, start = logging.getLogger("quiet"), time.perf_counter()
    with threadpool_limits(options.cores), contextlib.redirect_stdout(io.StringIO()):
        told = {"n_trials": options.trials, "tuning_random_seed": options.seed, "logger": quiet}
        best, _ = rival.tune(validation.matrix, validation.evaluator, **told)
        model = rival(test.matrix, **best).learn()
        test.evaluator.get_score(model)
    seconds, metric = time.perf_counter() - start, metric_named("p@5")
    [scores] = Judge(training, cases, [metric]).scores_of(test.ranker(model), live=False)
    return seconds, pd.Series(scores, cases.users)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kind", choices=["movielens", "movietweetings", "retail"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--protocol", default="given_n", choices=["given_n", "arrivals"])
    parser.add_argument("--methods", nargs="+", default=list(RIVALS), choices=list(RIVALS))
    parser.add_argument("--input", default="graded", choices=INPUTS, help="irspack's")
    parser.add_argument(
        "--users", type=int, help="in each fold; by default a fifth, or all arrivals"
    )
    for name, default in {"trials": 20, "cores": 2, "folds": 1, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    os.environ["IRSPACK_NUM_THREADS_DEFAULT"] = str(options.cores)
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    data, protocol = load(options.kind, options.path.resolve()), options.protocol
    fifth = int((np.bincount(data.ratings[0]) > SIZES[-1]).sum()) // 5
    users = options.users or (fifth if protocol == "given_n" else "all")
    keys = {"users": users, "folds": options.folds, "given": SIZES, "trials": options.trials}
    warm = firstrate.load("demo", min_item_ratings=100)
    firstrate.evaluate(warm, protocol, options.methods, cores=1, users=20, trials=2)
    start = time.perf_counter()
    result = firstrate.evaluate(
        data, protocol, options.methods, seed=options.seed, cores=options.cores, **keys
    )
    our_seconds, their_seconds = time.perf_counter() - start, 0

    splits = list(folds(data, protocol, keys, options.seed))
    print("| Model | Ours | irspack | Difference (95%) | Users | irspack's seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.methods:
        seconds, scores = zip(*(by_irspack(name, *it, options) for it in splits), strict=True)
        their_seconds += sum(seconds)
        theirs = pd.concat(scores).groupby(level=0).mean()
        ours = (
            result.scores.query("method == @name and metric == 'p@5'")
            .groupby("user")["value"]
            .mean()
        )
        assert set(ours.index) == set(theirs.index)
        gaps = ours - theirs
        low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
        print(
            f"| `{name}` | {ours.mean():.3f} | {theirs.mean():.3f} | {gaps.mean():+.3f} "
            f"({low:+.3f} to {high:+.3f}) | {len(gaps)} | {sum(seconds):.1f} |"
        )
    print(
        f"\nfirstrate {our_seconds:.1f} s, irspack {their_seconds:.1f} s: "
        f"{their_seconds / our_seconds:.2f} times as fast, on {options.cores} cores."
    )


if __name__ == "__main__":
    main()
