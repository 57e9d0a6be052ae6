import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.project import FIRSTRATE, SCORES, Project
from tests.workflow import cluster

REAL = "results/real/scores.parquet"
PRIVATE = ["unshare", "--net", "--mount"]
# Fails once, as a job that runs out of memory would, and checks its threads.
FLAKY = """
import os, pathlib
import numba, pyarrow, threadpoolctl
from sklearn.dummy import DummyRegressor
class Own(DummyRegressor):
    def fit(self, X, y):
        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        assert {*pools, pyarrow.cpu_count(), numba.config.NUMBA_NUM_THREADS} == {1}
        if not pathlib.Path("failed").exists():
            pathlib.Path("failed").touch()
            os._exit(1)
        return super().fit(X, y)
"""


def test_slurm_gives_the_same_numbers_and_retries_with_more(tmp_path, reference):
    tools = ("unshare", "ip", "munged", "slurmctld", "slurmd", "sbatch")
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.skip(f"Slurm cannot start without {', '.join(missing)}.")
    if subprocess.run([*PRIVATE, "true"], capture_output=True, check=False).returncode:
        pytest.skip("Slurm cannot start: private namespaces need root.")
    project = Project(tmp_path)
    (tmp_path / "own.py").write_text(FLAKY)
    project.set("methods.own", {"class": "own.Own"})
    project.set("studies.taste.methods", ["algo2", "shrunk", "own"])
    arrivals = {"methods": ["trending"], "given": [0, 2], "folds": 1, "trials": 2}
    project.set("studies.real", {"protocol": "arrivals", "dataset": "mine"} | arrivals)
    run = project.start(
        *(*SCORES, REAL, "--profile", "slurm", "--slurm-no-account"),
        *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
        *("--default-resources", "slurm_partition=test"),
        command=[*PRIVATE, sys.executable, cluster.__file__, *FIRSTRATE, "run"],
        OMP_NUM_THREADS="2",
    )
    output, _ = run.communicate(timeout=900)
    if run.returncode == cluster.CANNOT_START:
        pytest.skip(f"Slurm's node did not come up: {output}")
    assert run.returncode == 0, output
    scores = project.scores().query("method != 'own'").reset_index(drop=True)
    assert scores.equals(reference.scores().reset_index(drop=True))
    local = Project(tmp_path / "local").set("studies.real", project.config["studies"]["real"])
    local.run(REAL)
    assert pd.read_parquet(tmp_path / REAL).equals(pd.read_parquet(local.folder / REAL))
    assert project.would_run(*SCORES, REAL) == {}
    jobs = re.findall(r"slurm job: (\w+) (\d+)M (\d+):00", output)
    [(memory, minutes)] = [(int(m), int(t)) for state, m, t in jobs if state == "FAILED"]
    retries = [(int(m), int(t)) for state, m, t in jobs if state == "COMPLETED"]
    assert any(m >= 2 * memory - 1 and t >= 2 * minutes - 1 for m, t in retries)
