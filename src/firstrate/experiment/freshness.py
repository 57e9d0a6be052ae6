"""Which jobs must run, and which must be published. Fingerprints decide that, and never dates."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from firstrate.experiment.jobs import Job
from firstrate.experiment.manifest import Manifest
from firstrate.experiment.store import Entry
from firstrate.experiment.traces import Trace, has_changed


class Freshness:
    """The folder `root` as it is when first asked."""

    def __init__(self, root: Path, is_forced: Callable[[Job], bool] = lambda job: False) -> None:
        self._root, self._is_forced = root, is_forced
        self._entries: dict[str, Entry] = {}
        self._outdated: dict[str, bool] = {}
        self._has_changed = cache(lambda *loaded: has_changed([list(loaded)], Path.cwd()))

    @cached_property
    def _manifest(self) -> Manifest:
        return Manifest(self._root)

    def entry(self, job: Job) -> Entry:
        if job.entry not in self._entries:
            self._entries[job.entry] = Entry(self._root / job.entry)
        return self._entries[job.entry]

    def is_done(self, job: Job) -> bool:
        return not self._is_outdated(job) and self.entry(job).is_whole

    def is_published(self, job: Job) -> bool:
        """Whether its files are in place and current. Its entry may have been deleted since."""
        found, entry = self._manifest.jobs.get(job.name), self.entry(job)
        return (
            found is not None
            and found.key == job.key
            and not self._is_outdated(job)
            and (not entry.files or entry.contents == found.contents)
            and self._manifest.is_whole(job.name)
        )

    def unpublished(self, job: Job) -> list[Job]:
        """What must be published for this job's files to be current, sources first."""
        return [one for one in (*job.published_sources, job) if not self.is_published(one)]

    def obstacles(self, job: Job) -> list[Path]:
        """Other people's files that publishing the job would replace."""
        return [] if self.is_published(job) else self._manifest.obstacles(job.name, job.published)

    def _is_outdated(self, job: Job) -> bool:
        """A missing entry comes out as before, so it outdates nothing that was made from it."""
        if job.entry not in self._outdated:
            self._outdated[job.entry] = (
                self._is_forced(job)
                or any(self._has_changed(*loaded) for loaded in self._trace(job))
                or self._has_newer_source(job)
                or any(map(self._is_outdated, job.parents))
            )
        return self._outdated[job.entry]

    def _trace(self, job: Job) -> Trace:
        entry = self.entry(job)
        found = self._manifest.jobs.get(job.name) if job.published and not entry.files else None
        return found.trace if found and found.key == job.key else entry.trace

    def _has_newer_source(self, job: Job) -> bool:
        """Whether a source was made again since, as by a forced run that stopped halfway."""
        sources, parents = self.entry(job).sources, map(self.entry, job.parents)
        return any(
            parent.files and sources.get(parent.folder.name, parent.contents) != parent.contents
            for parent in parents
        )
