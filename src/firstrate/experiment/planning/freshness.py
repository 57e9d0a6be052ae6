"""Which jobs must run again. Fingerprints decide that, and the dates of files never do."""

from collections.abc import Callable
from pathlib import Path

from firstrate.experiment.planning.jobs import Job


class Freshness:
    def __init__(
        self, locate: Callable[[str], Path], is_forced: Callable[[str], bool] = lambda output: False
    ) -> None:
        self._locate, self._is_forced = locate, is_forced
        self._outdated: dict[str, bool] = {}

    def is_outdated(self, job: Job) -> bool:
        """Whether the job, or one before it, is forced or has a stale output with a fixed name."""
        if job.output not in self._outdated:
            self._outdated[job.output] = (
                self._is_stale(job)
                or self._is_forced(job.output)
                or any(map(self.is_outdated, job.parents))
            )
        return self._outdated[job.output]

    def is_done(self, job: Job) -> bool:
        return not self.is_outdated(job) and self._locate(job.output).exists()

    def _is_stale(self, job: Job) -> bool:
        if job.stamp is None:
            return False
        whole = all(self._locate(path).exists() for path in job.fixed_outputs)
        return not whole or self._locate(job.stamp).read_text() != job.key
