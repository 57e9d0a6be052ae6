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
from snakemake.exceptions import print_exception
from snakemake_interface_logger_plugins.common import LogEvent

from firstrate.experiment import bundle
from firstrate.experiment.jobs import Job
from snakemake_logger_plugin_firstrate import RECEIVERS

# The default profile has the same, but a `profiles/default` in the working folder displaces it.
RECOVERY = ["--nolock", "--rerun-incomplete", "--rerun-triggers=mtime"]


class Listener(Protocol):
    def planned(self, jobs: Mapping[str, Job]) -> None: ...
    def finished(self, output: str) -> None: ...
    def failed(self, message: str, is_explanation: bool) -> None: ...


def run_snakemake(options: list[str], listener: Listener | None = None) -> bool:
    """Whether it succeeded. With a `listener`, a run's own messages go only to Snakemake's log."""
    said = io.StringIO()
    ours = [*RECOVERY, "--logger=firstrate"] if listener else RECOVERY
    try:
        with redirect_stderr(said if listener else sys.stderr):
            parser, arguments = parse_args([*ours, *with_our_profiles(options)])
    except SystemExit:
        sys.exit(f"Error: {said.getvalue().rpartition('error: ')[2].strip()}" if listener else 2)
    if listener:
        RECEIVERS.append(_Relay(listener))
    try:
        return bool(args_to_api(arguments, parser))
    except Exception as error:
        print_exception(error)
        return False


def with_our_profiles(options: list[str]) -> list[str]:
    """A shipped profile goes before the user's of the same name, whose settings then win."""
    words = [part for word in options for part in _split(word)]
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


class _Relay:
    """Tells a listener what Snakemake's log records say of the run."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._is_running = listener, False
        self._outputs: dict[int, str] = {}

    def __call__(self, record: logging.LogRecord) -> None:
        facts, message = vars(record), record.getMessage()
        event = facts.get("event")
        if event == LogEvent.WORKFLOW_STARTED:
            self._is_running = True
            self._listener.planned({})
        elif event == LogEvent.JOB_INFO:
            self._outputs[facts["jobid"]] = next(iter(facts["output"]), "").removesuffix(
                " (update)"
            )
        elif event == LogEvent.JOB_FINISHED:
            self._listener.finished(self._outputs.get(facts["job_id"], ""))
        elif "planned" in facts:
            self._listener.planned(facts["planned"])
        elif record.levelno >= logging.ERROR:
            logs = "".join(f" See {log}." for log in facts.get("log", ()))
            self._listener.failed(message + logs, "is_explanation" in facts)
        # Only a run is silenced: --unlock, --list-rules and their like still have their say.
        elif not self._is_running and not message.startswith("Assuming unrestricted"):
            print(message, file=sys.stderr)
