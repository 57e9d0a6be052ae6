"""Starting local jobs as forks of one process that has made their imports already.

Most jobs compute for less time than a new Python takes to import pandas, numba and scikit-learn.
Each job is still a process of its own.

This replaces a method of Snakemake's that is not public, so it is off on any version but the one
that it was tested with. Only speed depends on it.
"""

import json
import multiprocessing
import os
import sys
from collections import Counter
from importlib import metadata
from multiprocessing import forkserver
from multiprocessing.connection import wait
from subprocess import CalledProcessError
from threading import Lock
from typing import Any

from firstrate.code_digests import import_closure
from firstrate.experiment import bundle
from firstrate.experiment.engine import forks
from firstrate.experiment.jobs import Job

TESTED_SNAKEMAKE = "9.27."
FEWEST_JOBS = 6
FEWEST_IMPORTERS = 2


def start(jobs: list[Job], python: str) -> None:
    """Begin the imports in the background, and send Snakemake's scripts there from now on."""
    jobs = [job for job in jobs if not job.runs_users_code]
    # Other systems' own libraries do not survive a fork.
    if sys.platform != "linux" or len(jobs) < FEWEST_JOBS:
        return
    if not metadata.version("snakemake").startswith(TESTED_SNAKEMAKE):
        return
    from snakemake.benchmark import benchmarked
    from snakemake.script import PythonScript

    context = multiprocessing.get_context("forkserver")
    context.set_executable(python)
    context.set_forkserver_preload([forks.__name__])
    os.environ[forks.MODULES] = " ".join(_shared_imports(jobs))
    try:
        forkserver.ensure_running()
    except OSError:
        return  # It needs a socket, which a long TMPDIR or a sandbox can rule out.
    finally:
        del os.environ[forks.MODULES]
    start_anew, starting = PythonScript.execute_script, Lock()

    def execute(script: Any, file: str, edit: bool = False) -> None:
        if not _can_fork(script):
            start_anew(script, file, edit)
            return
        process = context.Process(target=forks.run, args=(file, script.resources.get("tmpdir")))
        with starting:
            process.start()
        with benchmarked(process.pid, script.bench_record):
            wait([process.sentinel])
        # Starting a process polls the others, and an exit code can be read only once.
        with starting:
            process.join()
        if process.exitcode:
            raise CalledProcessError(process.exitcode, file)

    PythonScript.execute_script = execute


def _can_fork(script: Any) -> bool:
    """A user's code gets a new Python, in which all that it loads can be seen."""
    elsewhere = script.conda_env or script.container_img or script.env_modules or script.shadow_dir
    spec, deliveries = script.params.get("spec"), script.params.get("deliveries")
    is_ours = deliveries or (spec and not json.loads(spec)["runs_users_code"])
    return script.threads == 1 and not elsewhere and bool(is_ours)


def _shared_imports(jobs: list[Job]) -> list[str]:
    importers: Counter[str] = Counter()
    for job in jobs:
        modules = [job.script, *job.modules]
        for method in job.methods.values():
            modules += [method.module, *method.adapters]
        importers.update(import_closure(modules, bundle.SCRIPTS).keys() - {job.script})
    shared = [name for name, count in importers.items() if count >= FEWEST_IMPORTERS]
    # multiprocessing has each fork run the imports of the program that started Snakemake.
    program = "firstrate.cli.main" if "firstrate.cli.main" in sys.modules else "snakemake.cli"
    return [program, *sorted(shared)]
