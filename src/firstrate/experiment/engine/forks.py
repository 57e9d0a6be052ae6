"""The process that local jobs are forked from, which does its work when it imports this module."""

import gc
import os
import runpy
import signal
import sys
import tempfile
from contextlib import suppress
from importlib import import_module

from firstrate.code_digests import forget_digests, import_closure
from firstrate.experiment.execution.task import THREAD_CAPS

MODULES = "FIRSTRATE_PRELOAD"
# Those that Snakemake sets for a job that it starts itself.
SNAKEMAKES_CAPS = [
    *(f"{library}_NUM_THREADS" for library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
]
ONE_THREAD = dict.fromkeys([*SNAKEMAKES_CAPS, *THREAD_CAPS], "1")


def run(script: str, tmpdir: str | None) -> None:
    os.environ.update(ONE_THREAD)
    if tmpdir:
        os.environ["TMPDIR"] = tempfile.tempdir = tmpdir
    # The job checks that the code on disk is still the code that was planned.
    forget_digests()
    runpy.run_path(script, run_name="__main__")


def _preload(modules: list[str]) -> None:
    os.environ.update(ONE_THREAD)
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.
    gc.disable()
    for module in modules:
        # Some of the names are classes and functions. A real fault is for its job to report.
        with suppress(Exception):
            import_module(module)
    import_closure(modules)
    if numba := sys.modules.get("numba"):
        numba.njit(lambda: 0)()  # Its first call of any kernel loads the whole compiler.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, on_interrupt)


if MODULES in os.environ:
    _preload(os.environ.pop(MODULES).split())
