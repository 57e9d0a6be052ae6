"""Prepared data and fitted models for one data set, built on first use and kept in the cache.

Each is stored under the fingerprint that the workflow would give it, so none is ever stale.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firstrate.datasets.releases import download_of
from firstrate.datasets.store import Prepared
from firstrate.experiment.loading import Experiment
from firstrate.experiment.planning.data_jobs import plan_dataset
from firstrate.experiment.planning.fingerprints import (
    code_fingerprint,
    fingerprint,
    recipe_fingerprint,
)
from firstrate.experiment.planning.jobs import Job
from firstrate.files import cache_folder, remove
from firstrate.methods.building import load_class
from firstrate.methods.method import Recipe
from firstrate.serving.catalogue import Catalogue, read_catalogue, write_catalogue

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

Build = Callable[[Path], None]


class Workshop:
    def __init__(
        self,
        experiment: Experiment,
        dataset: str,
        origin: str,
        relevant_rating: float | None,
        note: Callable[[str], None],
    ) -> None:
        """`origin` tells configs apart, so that one never evicts what another built."""
        self._name, self._folder, self._note = dataset, experiment.folder, note
        self._dataset, self._seed = experiment.config.datasets[dataset], experiment.config.seed
        self._relevant_rating = relevant_rating
        self._jobs = plan_dataset(dataset, self._dataset, self._folder, self._seed)
        self._home = cache_folder() / "serving" / f"{dataset}-{fingerprint(origin)}"

    def catalogue(self) -> Catalogue:
        def build(target: Path) -> None:
            write_catalogue(self._prepared, self._attributes_file, self._seed, target)

        return read_catalogue(self._cached("catalogue", self._jobs.catalogue.key, build))

    def fitted(self, name: str, recipe: Recipe) -> Any:
        """A collaborative method, fitted on all of the data set's ratings."""
        if not recipe.fit_once:
            return self._fit(name, recipe)

        import joblib

        def build(target: Path) -> None:
            from firstrate.experiment.execution.fitting import save

            self._note(f"Fitting {name}, for this first time only.")
            save(self._fit(name, recipe), target)

        code = (
            recipe_fingerprint(recipe),
            code_fingerprint(["firstrate.experiment.execution.fitting"]),
        )
        file = self._cached(f"model-{name}", fingerprint(self._index_key, code), build)
        self._index()  # The model may refer to it, and other settings may have replaced it.
        load_class(recipe)
        return joblib.load(file, mmap_mode="c")

    @cached_property
    def training(self) -> "Training":
        from firstrate.collaborative.training import Training

        return Training.open(self._index())

    def _index(self) -> Path:
        def build(target: Path) -> None:
            import pandas as pd

            from firstrate.collaborative.index import build_index

            nobody = pd.DataFrame(columns=["user", "fold"])
            build_index(self._prepared, nobody, 0, 1, self._relevant_rating, self._seed, target)

        return self._cached("index", self._index_key, build)

    def _fit(self, name: str, recipe: Recipe) -> Any:
        from firstrate.experiment.execution.fitting import fit

        needed = {"attributes": self.catalogue().attributes} if recipe.needs == "attributes" else {}
        return fit(name, recipe, self.training, **needed)

    @cached_property
    def _index_key(self) -> str:
        code = code_fingerprint(["firstrate.collaborative.index"])
        return fingerprint(self._jobs.prepare.key, self._relevant_rating, self._seed, code)

    @cached_property
    def _prepared(self) -> Prepared:
        def build(target: Path) -> None:
            from firstrate.datasets.download import fetch
            from firstrate.datasets.prepare import prepare

            self._note(f"Preparing the data set {self._name}, for this first time only.")
            downloaded = None
            if download := download_of(self._dataset):
                downloaded = target.with_name("download") / download.filename
                fetch(download, downloaded)
            prepare(self._dataset, self._folder, downloaded, self._seed, target)

        return Prepared(self._output(self._jobs.prepare, build))

    @cached_property
    def _attributes_file(self) -> Path:
        def build(target: Path) -> None:
            from firstrate.datasets.binarize import binarize

            binarize(self._prepared.folder, self._dataset.attributes, target)

        return self._output(self._jobs.binarize, build) / "attributes.parquet"

    def _output(self, job: Job, build: Build) -> Path:
        """What a run in this folder has already made, or else the cache's own copy."""
        made = Path(job.output)
        return made if made.is_dir() else self._cached(job.rule, job.key, build)

    def _cached(self, stage: str, key: str, build: Build) -> Path:
        """A stage keeps only its latest version, so that edits do not fill the disk."""
        target = self._home / stage / key
        if not target.exists():
            from filelock import FileLock

            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._home / f"{stage}.lock"):
                if not target.exists():
                    build(target)
                    for other in set(target.parent.iterdir()) - {target}:
                        remove(other)
        return target
