"""Locks, compiled code and profiles, where a cluster differs from a laptop."""

import ast
import errno
import os
import re
import subprocess
import sys

import filelock
import pytest
from snakemake.cli import parse_args

from firstrate.code_digests import LIBRARY_ROOT
from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.engine.command import with_our_profiles
from firstrate.experiment.execution.run_state import claim_folder

KERNEL = """
from firstrate.jit import kernel
@kernel()
def double(x):
    return 2 * x
"""


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_folder_is_still_locked_without_flock(tmp_path, monkeypatch, code):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    claim = claim_folder.__wrapped__
    with claim(), pytest.raises(InputError, match=r"Another run.*run\.lock\.held"):
        claim()
    claim().close()


def test_each_processor_has_its_own_compiled_code(tmp_path):
    (tmp_path / "doubling.py").write_text(KERNEL)
    for processor in ({}, {"NUMBA_CPU_NAME": "generic"}):
        environment = os.environ | processor | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-c", "import doubling; assert doubling.double(2) == 4"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert len({index.parent for index in tmp_path.rglob("*.nbi")}) == 2


@pytest.mark.parametrize("options", [["--profile", "slurm"], ["--profile=slurm"], []])
def test_the_users_profile_overrules_ours_and_ours_fills_the_gaps(tmp_path, monkeypatch, options):
    own = tmp_path / "config/snakemake/slurm/config.yaml"
    own.parent.mkdir(parents=True)
    own.write_text("jobs: 7\ncores: 1\ndefault-resources: {slurm_account: lab}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("SNAKEMAKE_PROFILE", "none" if options else "slurm")
    monkeypatch.setattr("snakemake.common.APPDIRS", None, raising=False)
    _, chosen = parse_args(with_our_profiles([*options, "--snakefile", str(bundle.SNAKEFILE)]))
    assert (chosen.jobs, chosen.cores, chosen.executor, chosen.retries) == (7, 1, "slurm", 2)
    assert "slurm_account" in chosen.default_resources


def test_only_the_engine_reaches_into_snakemake():
    for file in (LIBRARY_ROOT / "firstrate").rglob("*.py"):
        imports = (
            it
            for it in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(it, ast.Import | ast.ImportFrom)
        )
        uses_it = any(re.match(r"\w+ snakemake", ast.unparse(it)) for it in imports)
        assert not uses_it or file.parent.name == "engine", file
    for file in (bundle.ROOT / "workflow/rules").glob("*.smk"):
        assert not re.search(r"\bworkflow\.\w|(from|import) snakemake", file.read_text()), file
