"""The fast solver beside the textbook model, through `fit`, on one core.

python benchmarks/hypercube.py --seed 1 --genome FOLDER --movielens ARCHIVE_OR_FOLDER
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from firstrate import HypercubeRegressor
from firstrate.config.datasets import Dataset
from firstrate.core.log import as_written
from firstrate.datasets.binarize import binarize
from firstrate.datasets.prepare import prepare
from firstrate.datasets.store import Prepared
from firstrate.scale import Scale
from firstrate.seeds import generator

SCALE = (0.5, 5, 0.5)
PAPER_SECONDS = 2
ALGORITHMS = {"Algo1": False, "Algo2": True}
HEAVY_SIZES = (1, 2, 5, 10, 20, 50, 100, 150, 200, 300, 400, 450)


class Instance(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


class Data:
    def __init__(self, source: Path, seed: int) -> None:
        dataset = Dataset(format="movielens", source=str(source.resolve()))
        with tempfile.TemporaryDirectory() as scratch:
            folder, binarized = Path(scratch, "prepared"), Path(scratch, "attributes")
            prepare(dataset, Path.cwd(), None, seed, folder)
            binarize(folder, dataset.attributes, binarized)
            prepared = Prepared(folder)
            self.matrix = prepared.attributes(binarized / "attributes.parquet").matrix
            ratings = prepared.ratings()
        described = self.matrix.any(axis=1)[ratings.item]
        self.user, self.item = ratings.user[described], ratings.item[described]
        self.rating, self.seed = as_written(ratings.value[described]), seed

    def instances(self, items: int, sizes: Sequence[int]) -> Iterator[Instance]:
        """As the content protocol draws them, with the sizes in turn and a new user each time."""
        random = generator(self.seed, "benchmark", items)
        eligible = np.flatnonzero(np.bincount(self.user) >= items)
        for size in cycle(sizes):
            rows = random.choice(np.flatnonzero(self.user == random.choice(eligible)), items, False)
            yield self._split(rows, size)

    def pooled(self, size: int) -> Iterator[Instance]:
        """Ratings of anyone, for more of them than any one user has."""
        random = generator(self.seed, "pooled", size)
        while True:
            yield self._split(random.choice(len(self.item), size + 1, False), size)

    def _split(self, rows: np.ndarray, size: int) -> Instance:
        X, y = self.matrix[self.item[rows]], self.rating[rows]
        X = np.ascontiguousarray(X[:, X.any(axis=0)])
        return Instance(X[:size], y[:size], X[size:], y[size:])


def run(instances: Sequence[Instance], dont_care: bool, solver: str = "fast") -> np.ndarray:
    """Rows of seconds, objectives, proofs and test errors."""
    limit = PAPER_SECONDS if solver == "scip" else None
    results = []
    for X, y, X_test, y_test in instances:
        model = HypercubeRegressor(SCALE, dont_care, solver, limit)
        start = process_time()
        model.fit(X, y)
        seconds = process_time() - start
        error = np.abs(model.predict(X_test) - y_test).mean()
        results.append((seconds, model.objective_, model.optimal_, error))
    return np.array(results).T


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def compare(name: str, stream: Iterator[Instance], count: int, more: int) -> None:
    """Ours also runs on `more` instances, as its rare hard cases decide its mean time."""
    instances = list(islice(stream, max(count, more)))
    for algorithm, dont_care in ALGORITHMS.items():
        everything = run(instances, dont_care)
        ours, book = everything[:, :count], run(instances[:count], dont_care, "scip")
        extra = ours[3] - book[3]
        row(
            name,
            algorithm,
            count,
            f"{1000 * book[0].mean():.0f}",
            f"{1000 * ours[0].mean():.2f}",
            f"{book[0].sum() / ours[0].sum():.0f}x",
            f"{(ours[1] > book[1] + 1e-6).sum()}, {(ours[1] < book[1] - 1e-6).sum()}",
            f"{book[2].mean():.1%}, {ours[2].mean():.1%}",
            f"{book[3].mean():.3f}, {ours[3].mean():.3f}",
            f"{extra.mean():+.3f} ± {extra.std(ddof=1) / np.sqrt(count):.3f}",
            f"{len(instances):,}: {1000 * everything[0].mean():.2f} ms, {everything[2].mean():.2%}",
        )


def widened(instance: Instance, width: int, random: np.random.Generator) -> Instance:
    """Columns drawn from the instance's own, with 5% of the bits redrawn so that copies differ."""
    X = np.vstack([instance.X, instance.X_test])
    X = X[:, random.integers(X.shape[1], size=width)]
    X = np.where(random.random(X.shape) < 0.05, random.random(X.shape) < X.mean(), X)
    return Instance(X[: len(instance.y)], instance.y, X[len(instance.y) :], instance.y_test)


def dense(seed: int) -> Iterator[Instance]:
    """The hardest kind known: random bits, and ratings near the middle of the scale."""
    random = generator(seed, "dense")
    for density, mean, spread in cycle([(0.5, 3, 0.5), (0.3, 3.3, 0.45), (0.5, 2.75, 0.3)]):
        X = random.random((50, 600)) < density
        y = Scale(*SCALE).snap(random.normal(mean, spread, 50))
        yield Instance(X[:45], y[:45], X[45:], y[45:])


def scaling(genome: Data, movielens: Data, count: int) -> None:
    random = generator(genome.seed, "widened")
    narrow = list(islice(genome.instances(30, [20]), count))
    families = {
        f"20 ratings, {width:,} attributes": [widened(each, width, random) for each in narrow]
        for width in (1_000, 10_000)
    }
    for size in (450, 4_500):
        families[f"{size:,} pooled ratings, genres"] = list(islice(movielens.pooled(size), count))
    header("Scaling", "Model", "Median ms", "Mean ms", "Proved")
    for name, instances in families.items():
        for algorithm, dont_care in ALGORITHMS.items():
            seconds, _, proved, _ = run(instances, dont_care)
            times = (f"{1000 * average(seconds):.1f}" for average in (np.median, np.mean))
            row(name, algorithm, *times, f"{proved.mean():.0%}")


def memory(stream: Iterator[Instance], solves: int) -> None:
    header("Further solves", "Resident MB")
    for quarter in range(5):
        for index, instance in enumerate(islice(stream, solves // 4 if quarter else 0)):
            run([instance], dont_care=bool(index // 20 % 2))
        row(f"{quarter * (solves // 4):,}", f"{psutil.Process().memory_info().rss / 1e6:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genome", type=Path, required=True, help="MovieLens with the Tag Genome")
    parser.add_argument("--movielens", type=Path, required=True, help="such as ml-latest-small")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--instances", type=int, default=160, help="genome instances, ℓ = 1..20")
    parser.add_argument("--larger", type=int, default=9, help="genome instances, ℓ = 21..45")
    parser.add_argument("--heavy", type=int, default=48, help="heavy users' instances, ℓ = 1..450")
    parser.add_argument("--dense", type=int, default=9, help="dense instances, 45 x 600")
    parser.add_argument("--more", type=int, default=2000, help="instances for our solver alone")
    parser.add_argument("--scaling", type=int, default=20, help="instances of each large shape")
    parser.add_argument("--solves", type=int, default=20_000, help="for the memory check")
    args = parser.parse_args()
    genome, movielens = Data(args.genome, args.seed), Data(args.movielens, args.seed)

    # Compile and import everything before the clock runs.
    warm_up = list(islice(genome.instances(25, range(1, 21)), 200))
    run(warm_up, dont_care=True)
    run(warm_up[:1], dont_care=True, solver="scip")
    header(
        *("Instances", "Model", "Count", "Textbook ms", "Ours ms", "Ratio", "Ours worse, better"),
        *("Proved: textbook, ours", "Test MAE: textbook, ours", "Difference ± SE"),
        "Ours alone: time, proved",
    )
    compare("genome, ℓ = 1..20", genome.instances(30, range(1, 21)), args.instances, args.more)
    compare(
        "genome, ℓ = 21..45", genome.instances(50, range(21, 46, 3)), args.larger, args.more // 4
    )
    compare("genres, ℓ = 1..450", movielens.instances(500, HEAVY_SIZES), args.heavy, args.more // 2)
    compare("dense, 45 x 600", dense(args.seed), args.dense, 0)
    scaling(genome, movielens, args.scaling)
    memory(genome.instances(30, range(1, 21)), args.solves)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
