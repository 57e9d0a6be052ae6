"""One data set of a config: the study that a method is fitted for, its winner, and the data."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from firstrate.code_digests import library_digest
from firstrate.config.validation import validate
from firstrate.core.data import Data
from firstrate.datasets.releases import download_of, input_files
from firstrate.errors import InputError, suggest
from firstrate.experiment.configs import Experiment, named_in
from firstrate.experiment.fingerprints import content_digest, fingerprint, method_fingerprint
from firstrate.experiment.jobs import STORE, Job
from firstrate.experiment.planning.data_jobs import plan_dataset
from firstrate.experiment.store import Entry, writing
from firstrate.experiment.studies import ResolvedStudy, resolve_study
from firstrate.experiment.traces import Trace, tracing
from firstrate.files import cache_folder, locked, remove
from firstrate.methods.building import load_class
from firstrate.methods.naming import check_on_events, strategy_named
from firstrate.methods.registry import METHODS, USUAL_STRATEGIES
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.serving.model import Model

DEFAULT_METHOD = "newcomer"
MODEL_FILE = "fitted.model"


class Configured:
    def __init__(
        self,
        experiment: Experiment,
        origin: str,
        dataset: str | None,
        note: Callable[[str], None],
        study: str | None = None,
    ) -> None:
        """`origin` tells configs apart, so that one never evicts what another has cached."""
        self._experiment, self._note, studies = experiment, note, experiment.studies
        if study is not None:
            if study not in studies:
                raise InputError(f"The config has no study '{study}'. {suggest(study, studies)}")
            dataset = dataset or studies[study].settings.dataset
        self._name, self._dataset = experiment.dataset(dataset)
        named = studies.values() if study is None else [studies[study]]
        ours = [candidate for candidate in named if self._label(candidate) is not None]
        if study is not None and not ours:
            raise InputError(f"The study '{study}' does not use the data set '{self._name}'.")
        self._studies = sorted(ours, key=lambda study: study.precedence)
        self._cache = cache_folder() / "serving" / fingerprint(origin)

    def default_method(self, output: Path) -> tuple[str, str]:
        """The method to fit into `output` if none is named, and why."""
        from firstrate.serving.choosing import choose_method

        studies = [study.name for study in self._studies]
        return choose_method(studies, self._name, output, DEFAULT_METHOD)

    def study_score(self, method: str) -> dict[str, Any] | None:
        """The method's score in the first finished study that compared it."""
        from firstrate.serving.choosing import last_scores

        finished = (last_scores(Path("results", study.name), self._name) for study in self._studies)
        return next(
            filter(None, (found[0].summary_of(found[1], method) for found in finished if found)),
            None,
        )

    def fit(self, name: str, ask: Sequence[str] = (), protocol: str | None = None) -> Model:
        """`protocol` serves if no study suits the method. By default it follows from the data."""
        from firstrate.serving.final_fit import default_protocol, fit_final

        def resolved(fallback: str) -> ResolvedStudy:
            bare = {"protocol": fallback, "dataset": self._name, "methods": [name]}
            study = self._study_for(name)
            settings = study.settings if study else validate(PROTOCOLS[fallback].settings, bare)
            methods = list(dict.fromkeys([*settings.methods, name]))
            events = {key: dataset.format == "events" for key, dataset in config.datasets.items()}
            settings = settings.model_copy(update={"methods": methods})
            used = named_in(repr([methods, settings.strategy, settings.sweep]), own)
            return resolve_study(name, settings, used, events, self._experiment.folder)

        config, own = self._experiment.config, self._experiment.own
        # Before the data is read, so that a wrong name is refused at once.
        study = resolved(protocol or "given_n")
        if name not in study.methods:
            raise InputError(f"'{name}' stands for several methods. Name one of them.")
        first = study.variants[str(self._label(study))].settings.strategy
        usual = [first, *USUAL_STRATEGIES] if first else USUAL_STRATEGIES
        strategies = {key: strategy_named(key, named_in(key, own)) for key in ask or usual}
        if self._dataset.format == "events":
            check_on_events(strategies)
        data = self._data
        study = resolved(protocol or default_protocol(data))
        variant = study.variants[str(self._label(study))]
        self._note(f"Fitting {name} on all of {self._name}.")
        return fit_final(study.protocol, variant, name, strategies, data, config.seed)

    def cached(self, name: str, ask: str | None = None, protocol: str | None = None) -> Model:
        """What `fit` gives, kept until the config, an input file or any code changes."""
        experiment = self._experiment
        own = named_in(f"{name} {ask or ''}", experiment.own)
        more = [ask] if ask and ask not in USUAL_STRATEGIES else []
        key = fingerprint(
            experiment.config.model_dump(),
            [
                (file, content_digest(file))
                for file in input_files(self._dataset, experiment.folder)
            ],
            [method_fingerprint(method) for method in own.values()],
            library_digest(),
        )
        fitted: list[Model] = []

        def build(folder: Path, trace: Trace) -> None:
            params = [value for method in own.values() for value in method.params.values()]
            # The key already follows the files that a run's copy of the data was made from.
            with tracing(experiment.folder, [Path("data", STORE), self._store], params) as loaded:
                fitted.append(self.fit(name, more, protocol))
            trace += loaded
            with suppress(InputError):  # Code that cannot be stored is fitted on each use.
                fitted[0].save(folder / MODEL_FILE)

        place = Path("models", fingerprint(self._name, name, more, protocol), key)
        entry = self._kept(place, build)
        for method in own.values():
            load_class(method)  # The user's code may import its neighbours as it scores.
        return fitted[0] if fitted else Model.open(entry / MODEL_FILE, trust=True)

    def _kept(self, place: Path, build: Callable[[Path, Trace], Any]) -> Path:
        """An entry in the cache's store. It replaces its siblings, lest edits fill the disk."""
        folder = self._store / place
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.parent.with_suffix(".lock")):
            if not Entry(folder).is_current(self._experiment.folder):
                for old in list(folder.parent.iterdir()):
                    remove(old)
                with writing(folder) as (scratch, trace):
                    build(scratch, trace)
        return folder

    @cached_property
    def _store(self) -> Path:
        """In the cache or, if that cannot be written, in a folder that ends with this object."""
        with suppress(OSError):
            self._cache.mkdir(parents=True, exist_ok=True)
            if os.access(self._cache, os.W_OK):
                return self._cache
        self._scratch = TemporaryDirectory(prefix="firstrate-")
        return Path(self._scratch.name)

    def _study_for(self, name: str) -> ResolvedStudy | None:
        """One that compares this method, or else one that could. Real newcomers come first."""
        known = self._experiment.own.get(name, METHODS.get(name))
        is_regressor = known is not None and known.kind == "regressor"
        able = [study for study in self._studies if is_regressor or study.protocol.final_steps]
        if is_regressor:
            able.sort(key=lambda study: study.protocol.final_steps is not None)
        return next(
            (study for study in self._studies if name in study.methods), next(iter(able), None)
        )

    def _label(self, study: ResolvedStudy) -> str | None:
        """The variant on our data set that is nearest to the settings before the sweep."""
        before = study.settings.for_data(self._dataset.format == "events").model_dump()
        distances = {
            label: sum(value != before[key] for key, value in variant.settings.model_dump().items())
            for label, variant in study.variants.items()
            if variant.settings.dataset == self._name
        }
        return min(distances, key=distances.__getitem__, default=None)

    @cached_property
    def _data(self) -> Data:
        from firstrate.datasets.binarize import binarize
        from firstrate.datasets.download import cached
        from firstrate.datasets.prepare import prepare
        from firstrate.datasets.store import Prepared

        dataset, folder, seed = self._dataset, self._experiment.folder, self._experiment.config.seed

        def entry(job: Job, build: Callable[[Path, Trace], Any]) -> Path:
            """What a run in this folder has already made, or else the cache's own copy."""
            if Entry(Path(job.entry)).is_whole:
                return Path(job.entry)
            return self._kept(Path(job.rule, fingerprint(self._name), job.key), build)

        def prepare_into(target: Path, _: Trace) -> None:
            self._note(f"Preparing the data set {self._name}, for this first time only.")
            download = download_of(dataset)
            prepare(dataset, folder, cached(download) if download else None, seed, target)

        jobs = plan_dataset(self._name, dataset, folder, seed)
        prepared = entry(jobs.prepare, prepare_into)
        binary = entry(
            jobs.binarize, lambda target, _: binarize(prepared, dataset.attributes, target)
        )
        return Prepared(prepared).load(binary / "attributes.parquet")
