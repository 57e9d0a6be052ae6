import os
import random
import shlex
import signal
import subprocess
import time

import pytest

from tests.project import FIRSTRATE, SCORES, SNAKEMAKE

# Holds its job until the test removes the file `hold`.
WAITING = """
import pathlib, time
from sklearn.dummy import DummyRegressor
class Own(DummyRegressor):
    def fit(self, X, y):
        pathlib.Path("started").touch()
        while pathlib.Path("hold").exists():
            time.sleep(0.05)
        return super().fit(X, y)
"""


def with_own_method(project, source):
    (project.folder / "own.py").write_text(source)
    project.set("methods.own", {"class": "own.Own"})
    return project.set("studies.taste.methods", ["algo2", "shrunk", "own"])


def shard_dates(project):
    return {
        file: file.stat().st_mtime_ns
        for file in project.folder.glob("results/.store/evaluate/*/[!.]*/*.parquet")
    }


def test_kill_9_at_random_points(project, reference):
    chance = random.Random(0)
    for _ in range(4):
        run = project.start(*SCORES, "--cores", "2", "--verbose")
        steps = chance.randint(1, 2)
        for line in run.stdout:
            steps -= "steps (" in line
            if not steps:
                time.sleep(chance.uniform(0, 0.8))
                break
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    project.run(*SCORES)
    assert project.scores().equals(reference.scores())


def test_a_busy_folder_refuses_and_ctrl_c_keeps_finished_shards(finished, reference):
    kept = shard_dates(finished)
    (finished.folder / "hold").touch()
    run = with_own_method(finished, WAITING).start(*SCORES)
    try:
        while not (finished.folder / "started").exists():
            assert run.poll() is None, run.communicate()[0]
            time.sleep(0.1)
        assert "Another run is working in" in finished.run(fails=True)
        options = ("--configfile", "config.yaml")
        assert "Another run is working in" in finished.run(*options, command=SNAKEMAKE, fails=True)
    finally:
        os.killpg(run.pid, signal.SIGINT)
        output, _ = run.communicate(timeout=120)
    assert run.returncode and "Traceback" not in output
    assert shard_dates(finished) == kept
    (finished.folder / "hold").unlink()
    finished.run(*SCORES)
    assert kept.items() < shard_dates(finished).items()
    others = finished.scores().query("method != 'own'")
    assert others["value"].tolist() == reference.scores()["value"].tolist()


def test_a_method_that_raises_gives_one_message_and_no_scores(finished):
    kept = shard_dates(finished)
    source = "class Own:\n    def fit(self, X, y):\n        raise RuntimeError('out of ideas')\n"
    source += "    def predict(self, X): ...\n"
    with_own_method(finished, source).run(*SCORES, fails=True)
    output = finished.run(*SCORES, fails=True)
    assert output.count("out of ideas") == 1 and "Traceback" not in output
    assert "own.py, line 3" in output and "Method own, user u" in output
    assert shard_dates(finished) == kept


def test_bad_input_gives_one_message_on_the_terminal(project):
    with (project.folder / "ratings.csv").open("a") as file:
        file.write("u1,3,eleven\n")
    output = project.run(fails=True)
    assert output.count("Error") == 1 and "eleven" in output and "Traceback" not in output
    assert not [file for file in (project.folder / "data").rglob("*") if file.is_file()]


def test_a_full_disk(project, reference):
    if subprocess.run(
        ["sh", "-c", "unshare -rm true"], check=False, capture_output=True
    ).returncode:
        pytest.skip("A small disk needs a private mount namespace, which this machine refuses.")
    run = shlex.join([*FIRSTRATE, "run", *SCORES])
    script = f"""
        mkdir results && mount -t tmpfs -o size=24k tmpfs results || exit 1
        {run} && exit 1
        mount -o remount,size=50m results && {run} && cp -r results roomy
    """
    output = project.run(command=["unshare", "-rm", "sh", "-c", script])
    assert "The disk is full" in output
    (project.folder / "roomy").replace(project.folder / "results")
    assert project.scores().equals(reference.scores())
