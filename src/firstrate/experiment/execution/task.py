"""What every job does around its work: threads, log, checks, receipt and a readable failure."""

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
from firstrate.experiment.ownership.receipts import Receipt
from firstrate.experiment.planning.fingerprints import content_digest
from firstrate.experiment.planning.jobs import script_fingerprint
from firstrate.experiment.traces import Trace, tracing
from firstrate.files import PLACERS
from firstrate.methods.method import Method

# Snakemake itself caps only BLAS and OpenMP.
THREAD_CAPS = ("NUMBA_NUM_THREADS", "ARROW_IO_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT")


@dataclass(frozen=True)
class Task:
    settings: dict[str, Any]
    context: dict[str, Any]
    methods: dict[str, Method]
    key: str
    inputs: dict[str, Any]
    output: Path

    @property
    def attributes_file(self) -> Path:
        return Path(self.inputs["attributes"], "attributes.parquet")


@contextmanager
def running(snakemake: Any, *, terminal: bool = False) -> Iterator[Task]:
    """Run a script's body, imports included. With `terminal`, progress bars stay in view."""
    os.environ.update(dict.fromkeys(THREAD_CAPS, str(snakemake.threads)))
    spec = json.loads(snakemake.params.spec)
    methods = {name: Method(*fields) for name, fields in spec["methods"].items()}
    inputs = {
        name: Path(value) if isinstance(value, str) else [Path(path) for path in value]
        for name, value in snakemake.input.items()
    }
    output, log = Path(snakemake.output[0]), Path(snakemake.log[0])
    try:
        with _logging_to(log, [1] if terminal else [1, 2]):
            print(f"{snakemake.rule} {output}\n{json.dumps(spec['settings'])}", flush=True)
            start = perf_counter()
            if script_fingerprint(spec["script"], spec["modules"], methods) != spec["code"]:
                _refuse("The code or a library")
            with _receipted(spec, methods, [Path(path) for path in snakemake.input]):
                yield Task(spec["settings"], spec["context"], methods, spec["key"], inputs, output)
                for file, digest in spec["digests"].items():
                    if content_digest(Path(file)) != digest:
                        _refuse(file)
            print(f"Done in {perf_counter() - start:.1f} s, peak {_peak_bytes() / 1e9:.2f} GB.")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        message = _explain(error, dict(snakemake.wildcards.items()), log)
        with suppress(OSError), log.open("a", encoding="utf-8") as stream:
            stream.write(message if isinstance(error, InputError) else traceback.format_exc())
        report_failure(message)
        sys.exit(1)


@contextmanager
def _receipted(
    spec: dict[str, Any], methods: dict[str, Method], inputs: list[Path]
) -> Iterator[None]:
    """Clear the way for the job's outputs, and record them with all that went into them."""
    for path in spec["superseded"]:
        Receipt(Path(path)).discard()
    for path in spec["dropped"]:
        Receipt(Path(path)).drop()
    outputs = [Path(path) for path in spec["outputs"]]
    receipt = Receipt(outputs[0], spec["is_published"])
    receipt.discard()
    PLACERS.update({path.absolute(): receipt.place for path in outputs})
    ignored = [*inputs, outputs[0].parent, Path(".snakemake"), bundle.SCRIPTS]
    params = [value for method in methods.values() for value in method.params.values()]
    is_watched = spec["runs_users_code"]
    with tracing(Path.cwd(), ignored, params) if is_watched else nullcontext(Trace()) as trace:
        yield
    # Handed on, so that a result knows what it rests on even once the intermediates are deleted.
    inherited = [entry for path in inputs for entry in Receipt(path).trace]
    receipt.sign(spec["key"], [list(it) for it in sorted(set(map(tuple, trace + inherited)))])


@contextmanager
def _logging_to(log: Path, descriptors: list[int]) -> Iterator[None]:
    """By descriptor, so that what SCIP and other compiled code print is caught too."""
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


def _explain(error: Exception, wildcards: dict[str, str], log: Path) -> str:
    place = [f"{kind} {wildcards[kind]}: " for kind in ("study", "dataset") if kind in wildcards]
    notes = getattr(error, "__notes__", [])
    if isinstance(error, InputError):
        return " ".join([f"{''.join(place)}{error}", *notes])
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and run the same command again."
    frames = traceback.extract_tb(error.__traceback__)
    ours = (*sysconfig.get_paths().values(), str(bundle.ROOT / "src"), "<")
    users = [
        f for f in frames if not f.filename.startswith(ours) and ".snakemake" not in f.filename
    ]
    line = f" ({users[-1].filename}, line {users[-1].lineno})" if users else ""
    cause = f"{''.join(place)}{type(error).__name__}: {error}{line}."
    return " ".join([cause, *notes, f"The traceback is in {log}"])
