"""Running Snakemake in this process, so that killing the command kills the run."""

import io
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stderr
from pathlib import Path
from typing import Protocol

from snakemake.cli import args_to_api, get_profile_dir, parse_args
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.exceptions import print_exception
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from firstrate.experiment import bundle
from firstrate.experiment.planning.jobs import Job


class Listener(Protocol):
    def planned(self, jobs: Mapping[int, Job]) -> None: ...
    def finished(self, number: int) -> None: ...
    def idle(self) -> None: ...
    def failed(self, message: str, is_explanation: bool) -> None: ...


def run_snakemake(options: list[str], listener: Listener | None = None) -> bool:
    """Whether it succeeded. With a `listener`, Snakemake's own messages go only to its log."""
    said = io.StringIO()
    try:
        with redirect_stderr(said if listener else sys.stderr):
            parser, arguments = parse_args(with_our_profiles(options))
    except SystemExit:
        sys.exit(f"Error: {said.getvalue().rpartition('error: ')[2].strip()}" if listener else 2)
    if listener:
        logger.addFilter(lambda record: _divert(record, listener))
    try:
        return bool(args_to_api(arguments, parser))
    except Exception as error:
        print_exception(error)
        return False


def with_our_profiles(options: list[str]) -> list[str]:
    """A shipped profile goes before the user's of the same name, whose settings then win."""
    words = [it for word in options for it in _split(word)]
    if "--profile" not in words and (name := os.environ.get("SNAKEMAKE_PROFILE")):
        words += ["--profile", name]
    resolved = []
    for previous, word in zip(["", *words], words, strict=False):
        shipped = bundle.PROFILES / word
        if previous == "--profile" and word == Path(word).name and shipped.is_dir():
            resolved += [str(shipped), *(["--profile", word] if get_profile_dir(word) else [])]
        else:
            resolved.append(word)
    return resolved


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--profile=") else [word]


def _divert(record: logging.LogRecord, listener: Listener) -> bool:
    facts = vars(record)
    # Only a run is silenced: --unlock, --list-rules and their like still have their say.
    if facts.get("event") == LogEvent.WORKFLOW_STARTED:
        for handler in [it for it in logger.handlers if it.name == "DefaultStreamHandler"]:
            logger.removeHandler(handler)
    elif facts.get("event") == LogEvent.JOB_FINISHED:
        listener.finished(facts["job_id"])
    elif "planned" in facts:
        listener.planned(facts["planned"])
    elif record.msg == NOTHING_TO_BE_DONE_MSG:
        listener.idle()
    elif record.levelno >= logging.ERROR:
        is_shown = any(handler.name == "DefaultStreamHandler" for handler in logger.handlers)
        if not is_shown:
            logs = "".join(f" See {log}." for log in facts.get("log", ()))
            listener.failed(record.getMessage() + logs, "is_explanation" in facts)
    # The one line of a run that comes before its start.
    return not str(record.msg).startswith("Assuming unrestricted shared filesystem")
