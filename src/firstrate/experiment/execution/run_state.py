"""What a whole run holds: the folder's lock, and the messages of the jobs that failed."""

import atexit
import shutil
import sys
import uuid
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from firstrate.errors import InputError
from firstrate.files import locked, write_text

STATE = Path(".snakemake/firstrate")
FAILURES = STATE / "failures"


@cache
def claim_folder() -> ExitStack:
    """Lock the folder until this process ends. Snakemake's own lock would outlive a kill."""
    STATE.mkdir(parents=True, exist_ok=True)
    held = ExitStack()
    try:
        held.enter_context(locked(STATE / "run.lock", wait=False))
    except TimeoutError:
        markers = [f" If there is none, delete {marker}." for marker in STATE.glob("run.lock.held")]
        raise InputError(
            f"Another run is working in {Path.cwd()}. Wait for it to end, or use another folder."
            + "".join(markers)
        ) from None
    atexit.register(held.close)
    return held


def start_collecting_failures() -> None:
    shutil.rmtree(FAILURES, ignore_errors=True)
    FAILURES.mkdir(parents=True, exist_ok=True)


def report_failure(message: str) -> None:
    """Leave a job's message for the end of the run, or else print it now."""
    try:
        if FAILURES.is_dir():
            return write_text(FAILURES / f"{uuid.uuid4().hex}.txt", message)
    except OSError:
        pass  # The disk may be what failed.
    print(f"Error: {message}", file=sys.stderr)


def collected_failures() -> list[str]:
    messages = sorted({file.read_text(encoding="utf-8") for file in FAILURES.glob("[!.]*.txt")})
    shutil.rmtree(FAILURES, ignore_errors=True)
    return messages
