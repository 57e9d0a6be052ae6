"""Time and peak memory of `prepare` and `binarize`, beside pandas on the same ratings.

    python -m benchmarks.reading [--folder DIR] [--share 1] [--seed 0] [--repeats 3] [--all]

Each figure comes from a new process and includes its imports, except "again": the same call
repeated in that process, which is the reading alone. Files in the folder are reused.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"
PREPARE = """
import sys
from pathlib import Path
from firstrate.config.datasets import Dataset
from firstrate.datasets.prepare import prepare
prepare(Dataset.model_validate_json(sys.argv[1]), Path(), None, 0, Path(sys.argv[2]))
"""
BINARIZE = """
import sys
from pathlib import Path
from firstrate.config.datasets import Attributes
from firstrate.datasets.binarize import binarize
binarize(Path(sys.argv[1]), Attributes(), Path(sys.argv[2]))
"""
DATASETS = {
    "ratings-25m.csv": {"format": "table", "scale": {"min": 0.5, "max": 5, "step": 0.5}},
    "ml-25m.zip": {"format": "movielens"},
    "table-49m.csv": {"format": "table", "scale": {"min": 1, "max": 5}},
    "nf_prize_dataset.tar.gz": {"format": "netflix"},
    "netflix-kaggle": {"format": "netflix"},
    "Yelp-JSON.zip": {"format": "yelp"},
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float

    def cells(self) -> str:
        return f"{self.seconds:.1f} | {self.cpu_seconds:.1f} | {self.peak_gb:.2f}"


def _limited(threads: int) -> dict[str, str]:
    return os.environ | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))


def measure(code: str, *arguments: object, threads: int = 1) -> Cost:
    start = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, env=_limited(threads)) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The run on {arguments[0]} failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)


def dataset(name: str, options: argparse.Namespace) -> str:
    # In another process, because a child's peak memory starts at its parent's.
    command = [sys.executable, "-m", "benchmarks.full_size_files", str(options.folder), name]
    command += ["--share", str(options.share), "--seed", str(options.seed)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    key = "ratings" if DATASETS[name]["format"] == "table" else "source"
    return json.dumps(DATASETS[name] | {key: str(options.folder / name)})


def seconds_again(code: str, *arguments: object, threads: int) -> float:
    timed = f"import timeit; print(timeit.repeat({code!r}, repeat=2, number=1)[1])"
    command = [sys.executable, "-c", timed, *map(str, arguments)]
    return float(subprocess.check_output(command, env=_limited(threads)))


def beside_pandas(options: argparse.Namespace, out: Path) -> None:
    config, path = dataset("ratings-25m.csv", options), options.folder / "ratings-25m.csv"
    programs = {
        "`read_csv` + `to_parquet`": (PANDAS, path, out / "pandas.parquet"),
        "`prepare`": (PREPARE, config, out / "prepared"),
    }
    print("| Threads | Program | Seconds | CPU seconds | Peak GB | Again, s |\n" + "|---" * 6 + "|")
    for threads in (1, 2):
        runs = [
            (name, measure(*call, threads=threads), seconds_again(*call, threads=threads))
            for _ in range(options.repeats)
            for name, call in programs.items()
        ]
        for program in programs:
            cold, again = map(
                min, zip(*(run[1:] for run in runs if run[0] == program), strict=True)
            )
            print(f"| {threads} | {program} | {cold.cells()} | {again:.2f} |", flush=True)


def each_layout(options: argparse.Namespace, names: list[str], out: Path) -> None:
    print("\n| File | Ratings read | Step | Seconds | CPU seconds | Peak GB |\n" + "|---" * 6 + "|")
    for name in names:
        preparing = measure(PREPARE, dataset(name, options), out / "prepared")
        binarizing = measure(BINARIZE, out / "prepared", out / "attributes")
        rows = json.loads((out / "prepared" / "card.json").read_bytes())["rows_read"]
        print(f"| {name} | {rows:,} | prepare | {preparing.cells()} |")
        print(f"| | | binarize | {binarizing.cells()} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="keeps the generated files between runs")
    parser.add_argument("--share", type=float, default=1.0, help="of the full size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3, help="beside pandas; the best counts")
    parser.add_argument("--all", action="store_true", help="also measure every layout")
    parser.add_argument("--only", nargs="+", choices=DATASETS, help="measure just these layouts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.folder or Path(scratch, "files")
        if not options.only:
            beside_pandas(options, Path(scratch))
        if options.only or options.all:
            each_layout(options, options.only or list(DATASETS)[1:], Path(scratch))


if __name__ == "__main__":
    main()
