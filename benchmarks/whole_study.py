"""A study shaped like `hypercube-movies-1000`, from files to report, beside its rivals.

python -m benchmarks.whole_study --genome FOLDER [--users 4] [--against scip CHECKOUT ...]

A rival is `scip`, the textbook solver, or another checkout with its own `.venv`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

PRESET = Path(__file__).parents[1] / "workflow/presets/hypercube-movies-1000.yaml"
OURS = Path(sys.executable).with_name("firstrate")
# Enough to compile every kernel, so that no clock counts it.
WARM_UP = {"users": 2, "folds": 3, "solver": "fast"}


class Run(NamedTuple):
    seconds: float
    fits: pd.DataFrame
    scores: pd.Series


def run(program: Path, options: argparse.Namespace, **settings: object) -> Run:
    [study] = yaml.safe_load(PRESET.read_text())["studies"].values()
    study |= {"dataset": "genome", "users": options.users, "items_per_user": 30} | settings
    config = {
        "seed": options.seed,
        "datasets": {"genome": {"format": "movielens", "source": str(options.genome.resolve())}},
        "studies": {"study": study},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        start = time.perf_counter()
        command = [program, "run", "--cores", str(options.cores)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        fits, scores = (
            pd.read_parquet(f"{folder}/results/study/{name}.parquet") for name in ("fits", "scores")
        )
    return Run(seconds, by_cell(fits), by_cell(scores.query("metric == 'mae'"))["value"])


def by_cell(table: pd.DataFrame) -> pd.DataFrame:
    table = table.astype({"method": str, "user": str})
    return table.set_index(["method", "user", "fold", "size"]).sort_index()


def show(name: str, found: Run, ours: Run) -> None:
    solves = found.fits.dropna(subset="status")
    worse = ours.fits["objective"].dropna() > solves["objective"] + 1e-6
    cells = [
        name,
        f"{found.seconds:.1f}",
        f"{found.seconds / ours.seconds:.1f}x",
        *(f"{part['seconds'].sum():.1f}" for part in (solves, found.fits.loc["rf"], found.fits)),
        f"{(solves['status'] == 'optimal').mean():.1%}",
        f"{worse.sum()} of {len(solves):,}",
        f"{((found.scores - ours.scores).abs() > 1e-9).sum():,} of {len(ours.scores):,}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--genome", type=Path, required=True, help="MovieLens with a Tag Genome")
    parser.add_argument("--against", nargs="*", default=["scip"], help="scip, or checkouts")
    parser.add_argument("--users", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    print(
        "| Run | Time, s | Ratio | Solves, s | Forests, s | All fits, s | Proved "
        "| Our objective is worse | Scores that differ |\n" + "|---" * 9 + "|"
    )
    run(OURS, options, **WARM_UP)
    ours = run(OURS, options)
    show("Default", ours, ours)
    for rival in options.against:
        if rival == "scip":
            show("`solver: scip`", run(OURS, options, solver="scip"), ours)
        else:
            program = Path(rival, ".venv/bin/firstrate").resolve()
            run(program, options, **WARM_UP)
            show(rival, run(program, options), ours)


if __name__ == "__main__":
    main()
