"""What a whole run holds: the folder's lock, and the messages of the jobs that failed."""

import shutil
import sys
import uuid
from functools import cache
from pathlib import Path

from firstrate.errors import InputError
from firstrate.files import write_text

LOCK = Path("logs/run.lock")
FAILURES = Path("logs/failures")


@cache
def claim_folder() -> object:
    """Lock the folder until this process ends. Snakemake's own lock would outlive a kill."""
    from filelock import FileLock, Timeout

    LOCK.parent.mkdir(exist_ok=True)
    lock = FileLock(LOCK, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is working in {Path.cwd()}. Wait for it to end, or use another folder."
        ) from None
    return lock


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
