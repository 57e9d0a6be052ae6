"""What every job does around its work: threads, log, checks, its entry and a readable failure."""

import errno
import json
import os
import resource
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.execution.run_state import report_failure
from firstrate.experiment.fingerprints import content_digest, from_canonical
from firstrate.experiment.jobs import script_fingerprint
from firstrate.experiment.store import Entry, writing
from firstrate.experiment.traces import Trace, tracing
from firstrate.methods.method import Method

# Snakemake itself caps only BLAS and OpenMP.
THREAD_CAPS = ("NUMBA_NUM_THREADS", "ARROW_IO_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT")


TABLE = "table.parquet"
"""The file in the entry of a split or of a shard."""


@dataclass(frozen=True)
class Task:
    owner: str
    key: str
    settings: dict[str, Any]
    context: dict[str, Any]
    methods: dict[str, Method]
    inputs: dict[str, Any]
    """The entries of the jobs before it, by name."""
    output: Path
    """The folder that becomes its entry."""
    published: list[Path]
    """Where in that folder its files go, beside those of the published jobs before it."""

    @property
    def attributes_file(self) -> Path:
        return Path(self.inputs["attributes"], "attributes.parquet")

    @property
    def results(self) -> Path:
        """Its study's results, as far as they are among its inputs."""
        return self.output / "results" / self.owner


@contextmanager
def running(snakemake: Any, *, terminal: bool = False) -> Iterator[Task]:
    """Run a script's body, imports included. With `terminal`, progress bars stay in view."""
    os.environ.update(dict.fromkeys(THREAD_CAPS, str(snakemake.threads)))
    spec, entry = json.loads(snakemake.params.spec), Path(snakemake.output[0])
    methods = {name: Method(*fields) for name, fields in spec["methods"].items()}
    inputs = {
        name: Path(value) if isinstance(value, str) else [Path(path) for path in value]
        for name, value in snakemake.input.items()
        if name != "now"
    }
    sources = [Path(path) for path in snakemake.input if path != snakemake.input.now]
    place = f"{spec['owner_kind']} {spec['owner']}: " if spec["owner_kind"] else ""
    with (
        explaining_failure(Path(snakemake.log[0]), place),
        _logging_to(Path(snakemake.log[0]), [1] if terminal else [1, 2]),
    ):
        print(f"{snakemake.rule} {entry}\n{spec['settings']}", flush=True)
        start = perf_counter()
        if script_fingerprint(spec["script"], spec["modules"], methods) != spec["code"]:
            _refuse("The code or a library")
        with writing(entry, [Entry(source) for source in sources]) as (output, trace):
            params = [value for method in methods.values() for value in method.params.values()]
            ours = [*sources, entry.parent, Path(".snakemake"), bundle.SCRIPTS]
            watch = (
                tracing(Path.cwd(), ours, params)
                if spec["runs_users_code"]
                else nullcontext(Trace())
            )
            with watch as loaded:
                settings = from_canonical(spec["settings"])
                published = [output / path for path in spec["published"]]
                owner, key, context = spec["owner"], spec["key"], spec["context"]
                yield Task(owner, key, settings, context, methods, inputs, output, published)
            trace.extend(loaded)
            for file, digest in spec["digests"].items():
                if content_digest(Path(file)) != digest:
                    _refuse(file)
        print(f"Done in {perf_counter() - start:.1f} s, peak {_peak_bytes() / 1e9:.2f} GB.")


@contextmanager
def explaining_failure(log: Path, place: str = "") -> Iterator[None]:
    """End a failed job with one message for the user, and the traceback in its log."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        message = _explain(error, place, log)
        with suppress(OSError), log.open("a", encoding="utf-8") as stream:
            stream.write(message if isinstance(error, InputError) else traceback.format_exc())
        report_failure(message)
        sys.exit(1)


@contextmanager
def _logging_to(log: Path, descriptors: list[int]) -> Iterator[None]:
    """Redirect descriptors to the log, so that what compiled code prints is caught too."""
    with ExitStack() as restore, log.open("wb") as stream:
        for descriptor in descriptors:
            restore.callback(os.dup2, os.dup(descriptor), descriptor)
            os.dup2(stream.fileno(), descriptor)
        restore.callback(sys.stdout.flush)
        yield


def _peak_bytes() -> int:
    """Snakemake's benchmark file only samples the memory, and so misses short peaks."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _refuse(changed: str) -> None:
    """Never store the work of new code or data under the old fingerprint."""
    raise InputError(f"{changed} changed during the run. Run the same command again.")


def _explain(error: Exception, place: str, log: Path) -> str:
    notes = getattr(error, "__notes__", [])
    if isinstance(error, InputError):
        return " ".join([f"{place}{error}", *notes])
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and run the same command again."
    frames = traceback.extract_tb(error.__traceback__)
    ours = (*sysconfig.get_paths().values(), str(bundle.ROOT / "src"), "<")
    users = [
        f for f in frames if not f.filename.startswith(ours) and ".snakemake" not in f.filename
    ]
    line = f" ({users[-1].filename}, line {users[-1].lineno})" if users else ""
    cause = f"{place}{type(error).__name__}: {error}{line}."
    return " ".join([cause, *notes, f"The traceback is in {log}"])
