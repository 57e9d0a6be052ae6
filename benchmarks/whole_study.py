"""A study shaped like `hypercube-movies-1000`, from files to report, with each solver in turn.

python -m benchmarks.whole_study --genome FOLDER [--users 4] [--seed 1] [--cores 2]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import yaml

from firstrate.experiment import bundle
from firstrate.experiment.loading import read_config

PRESET = "hypercube-movies-1000"


def run(solver: str, options: argparse.Namespace) -> tuple[float, pd.DataFrame]:
    study = read_config(bundle.presets()[PRESET])["studies"][PRESET]
    study |= {"dataset": "genome", "users": options.users, "items_per_user": 30, "solver": solver}
    config = {
        "seed": options.seed,
        "datasets": {"genome": {"format": "movielens", "source": str(options.genome.resolve())}},
        "studies": {"study": study},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "snakemake", "--snakefile", str(bundle.SNAKEFILE)]
        command += ["--configfile", "config.yaml", "--cores", str(options.cores)]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start, pd.read_parquet(f"{folder}/results/study/fits.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--genome", type=Path, required=True, help="MovieLens with a Tag Genome")
    parser.add_argument("--users", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    print(
        "| Solver | Run, s | Solves, s | Forests, s | All fits, s | Proved |\n" + "|---" * 6 + "|"
    )
    wall, objectives = {}, {}
    for solver in ("fast", "scip"):
        wall[solver], fits = run(solver, options)
        solves, forests = fits.dropna(subset="status"), fits.query("method == 'rf'")
        objectives[solver] = solves["objective"]
        times = " | ".join(f"{part['seconds'].sum():.1f}" for part in (solves, forests, fits))
        proved = (solves["status"] == "optimal").mean()
        print(f"| {solver} | {wall[solver]:.1f} | {times} | {proved:.1%} |", flush=True)
    worse = (objectives["fast"] > objectives["scip"] + 1e-6).sum()
    print(f"\n{wall['scip'] / wall['fast']:.1f}x; {worse} of {len(solves):,} objectives are worse.")


if __name__ == "__main__":
    main()
