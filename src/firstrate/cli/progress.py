"""A run's progress: a bar on a terminal, and elsewhere a line now and then."""

from collections.abc import Callable, Mapping
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from firstrate.experiment.jobs import Job

SECONDS_A_JOB = 0.5
SECONDS_BETWEEN_LINES = 20
# The first jobs say little about the speed of the rest.
SHARE_TO_JUDGE_BY = 0.05


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (2, 42, 200, 7500)]
    ['5 s', '40 s', '3 min', '2.1 h']
    """
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class RunProgress:
    def __init__(self, console: Console, clock: Callable[[], float] = monotonic) -> None:
        self._errors: list[str] = []
        self._explanations: list[str] = []
        self._count: int | None = None
        self._is_interrupted = False
        self._console, self._clock = console, clock
        columns = BarColumn(30), TaskProgressColumn(), TimeElapsedColumn()
        text = TextColumn("{task.description}")
        self._bar = Progress(*columns, text, console=console, transient=True, refresh_per_second=2)
        self._waiting: dict[str, Job] = {}

    def planned(self, jobs: Mapping[str, Job]) -> None:
        """`jobs` are by their outputs."""
        self._waiting = dict(jobs)
        self._count, self._total = len(jobs), self._work_left()
        if not jobs:
            return
        self._at_start = self._total
        self._start = self._last_line = self._clock()
        self._task = self._bar.add_task("", total=1)
        self._show()

    def finished(self, output: str) -> None:
        if self._waiting.pop(output, None) and self._waiting:
            if len(self._waiting) + 1 == self._count:
                # The first job also waits for imports and downloads, and is no guide to the pace.
                self._start, self._at_start = self._clock(), self._work_left()
            self._show()

    def failed(self, message: str, is_explanation: bool) -> None:
        (self._explanations if is_explanation else self._errors).append(message)

    def interrupted(self, *_: object) -> None:
        """Handle Ctrl-C, which also reaches the jobs, whose failures then need no word."""
        self._is_interrupted = True
        raise KeyboardInterrupt

    def last_words(self, succeeded: bool) -> list[str]:
        """A job's own account of its failure says more than Snakemake's."""
        if succeeded:
            return ["Nothing to be done."] if self._count == 0 else []
        stopped = ["The run was stopped. The same command continues it."] if self._waiting else []
        return self._explanations or ([] if self._is_interrupted else self._errors) or stopped

    def stop(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _work_left(self) -> float:
        return sum(SECONDS_A_JOB + job.seconds for job in self._waiting.values())

    def _show(self) -> None:
        now, left = self._clock(), self._work_left()
        text = f"{(self._count or 0) - len(self._waiting)} of {self._count} jobs done"
        if (done := self._at_start - left) > SHARE_TO_JUDGE_BY * self._total:
            text += f", about {duration((now - self._start) * left / done)} left"
        self._bar.update(self._task, completed=1 - left / (self._total or 1), description=text)
        if not self._console.is_interactive:
            if now - self._last_line >= SECONDS_BETWEEN_LINES:
                self._last_line = now
                self._console.print(text, highlight=False)
        # A download draws a bar of its own.
        elif all(job.rule != "fetch" for job in self._waiting.values()):
            self._bar.start()
