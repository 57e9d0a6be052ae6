"""Which jobs must run again. Fingerprints and receipts decide that, and dates never do."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from firstrate.experiment.ownership.logs import is_job_log
from firstrate.experiment.ownership.receipts import Receipt, refusal
from firstrate.experiment.planning.jobs import Job
from firstrate.experiment.traces import has_changed


class Freshness:
    """The folder as it is when first asked."""

    def __init__(
        self, locate: Callable[[str], Path], is_forced: Callable[[str], bool] = lambda output: False
    ) -> None:
        self._locate, self._is_forced = locate, is_forced
        self._outdated: dict[str, bool] = {}
        self._receipt = cache(lambda job: Receipt(locate(job.output), job.is_published))
        self._is_whole = cache(lambda job: self._receipt(job).is_whole())
        self._has_changed = cache(lambda *entry: has_changed([list(entry)], Path.cwd()))

    def is_outdated(self, job: Job) -> bool:
        """Whether the job, or one before it, is forced or stale."""
        if job.output not in self._outdated:
            self._outdated[job.output] = (
                self._is_stale(job)
                or self._is_forced(job.output)
                or any(map(self.is_outdated, job.parents))
            )
        return self._outdated[job.output]

    def is_done(self, job: Job) -> bool:
        return not self.is_outdated(job) and self._is_there(job)

    def _is_there(self, job: Job) -> bool:
        return self._receipt(job).key == job.key and self._is_whole(job)

    def _is_stale(self, job: Job) -> bool:
        # A missing or damaged intermediate comes out as before, so what was made from it holds.
        if job.is_published and not self._is_there(job):
            return True
        return any(self._has_changed(*entry) for entry in self._receipt(job).trace)

    def obstacles(self, job: Job) -> list[Path]:
        """Other people's files that running the job would replace."""
        if self.is_done(job):
            return []
        found = self._receipt(job).obstacles(map(self._locate, job.outputs))
        if job.is_published:
            stem = f"logs/{job.rule}/{'-'.join(job.names.values()) or 'pages'}"
            logs = [self._locate(f"{stem}.{suffix}") for suffix in ("log", "tsv")]
            found += [log for log in logs if log.is_file() and not is_job_log(log, job.rule)]
        return found

    def check_way(self, job: Job, others: Iterable[Job]) -> None:
        """Refuse if something is in the job's way, and name what is in the others' way too."""
        if self.obstacles(job):
            raise refusal(path for it in (job, *others) for path in self.obstacles(it))
