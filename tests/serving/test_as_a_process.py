"""What only a real process shows: Ctrl-C, and a cache that cannot be written."""

import os
import signal
import subprocess

from firstrate.experiment.bundle import ROOT
from tests.project import FIRSTRATE


def test_ctrl_c_ends_a_fit_without_a_traceback_or_a_file(films, tmp_path):
    words = ["fit", "--config", films / "config.yaml", "--method", "newcomer", "-o", "films.model"]
    with subprocess.Popen(
        [*FIRSTRATE, *words],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as fitting:
        next(line for line in fitting.stderr if line.startswith("Fitting"))
        fitting.send_signal(signal.SIGINT)
        assert "Traceback" not in fitting.stderr.read()
    assert (fitting.returncode, list(tmp_path.glob("*.model"))) == (130, [])


def test_a_cache_that_cannot_be_written_is_done_without(films, tmp_path):
    (tmp_path / "me.csv").write_text("item,rating\n10,10\n")
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [
            *FIRSTRATE,
            "recommend",
            "me.csv",
            "--config",
            films / "config.yaml",
            "--method",
            "popular",
        ],
        cwd=tmp_path,
        env=variables
        | {"FIRSTRATE_CACHE": str(tmp_path / "me.csv" / "cache")},  # Not even root can.
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "Title" in done.stdout) == (0, True), done.stderr
    assert not list((ROOT / "src").rglob("*.nb[ic]"))
