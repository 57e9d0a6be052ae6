"""CPU time and memory of the report's jobs, each a new process, on made-up result tables.

Run from the repository's root: python -m benchmarks.report_jobs
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.made_up_results import ATTRIBUTES, CARD, make_results
from firstrate.collaborative.expressions import paper_grid
from firstrate.files import write_json

JOBS = {
    "analysis.summary": "write_summary(results)",
    "analysis.comparisons": "write_tests(results)",
    "analysis.claims.study_claims": "write_claims(results)",
    "report.tables.study_tables": "write_tables(results, reports / 'studies/study/tables')",
    "report.figures": "write_figures(results, reports / 'studies/study/figures')",
    "report.cards": "write_card(Path('card.json'), Path('attributes.json'), reports / 'data/d')",
    "report.pages": "write_pages({'study': results}, ['d'], {'seed': 0}, reports)",
}
# Linux carries ru_maxrss over from the parent process, so the peak is read from /proc.
PROGRAM = """
import time
from pathlib import Path
from firstrate.{module} import *
results, reports = Path('study'), Path('reports')
imports = time.process_time()
{call}
peak = Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0]
print(imports, time.process_time(), peak)
"""
SEVEN = ["algo1", "algo2", "nb", "rf", "svr", "dt", "nn"]
SIX_KNNS = {
    "knn.similarity": ["pearson", "corated_cosine", "cosine"],
    "knn.scoring": ["mean", "sum"],
}


def studies(users):
    grid = {"protocol": "given_n", "sizes": range(2, 11), "users": users}
    return [
        (SEVEN[:4], {"sizes": range(1, 21), "users": 5, "folds": 10}),
        (SEVEN, {"sizes": range(1, 451), "users": 10, "folds": 10}),
        (paper_grid(), grid),
        (paper_grid(), grid | {"sweep": SIX_KNNS}),
    ]


def measure(folder, module, call):
    command = [sys.executable, "-c", PROGRAM.format(module=module, call=call)]
    return [float(word) for word in subprocess.check_output(command, cwd=folder).split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--users", type=int, default=1_000, help="users of the expansion grid")
    arguments = parser.parse_args()
    print("| Methods x sizes x users | Variants | CPU seconds | Of which imports | Peak MB |")
    print("|---|---:|---:|---:|---:|")
    for methods, shape in studies(arguments.users):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            make_results(
                folder / "study", dict.fromkeys(methods, 0.5), seed=arguments.seed, **shape
            )
            write_json(folder / "card.json", CARD)
            write_json(folder / "attributes.json", ATTRIBUTES)
            imports, seconds, peaks = zip(*(measure(folder, *j) for j in JOBS.items()), strict=True)
        size = f"{len(methods)} x {len(shape['sizes'])} x {shape['users']:,}"
        cost = f"{sum(seconds):.1f} | {sum(imports):.1f} | {max(peaks) / 1024:.0f}"
        print(f"| {size} | {6 if 'sweep' in shape else 1} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
