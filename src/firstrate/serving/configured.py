"""One data set of a config: the study that a method is fitted for, its winner, and the data."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firstrate.config.validation import validate
from firstrate.datasets.data import Data
from firstrate.datasets.releases import download_of, input_files
from firstrate.errors import InputError, suggest
from firstrate.experiment.configs import Experiment, named_in
from firstrate.experiment.planning.fingerprints import (
    content_digest,
    fingerprint,
    method_fingerprint,
)
from firstrate.experiment.studies import ResolvedStudy, resolve_study
from firstrate.methods.building import load_class
from firstrate.methods.naming import check_on_events, strategy_named
from firstrate.methods.registry import METHODS, USUAL_STRATEGIES
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.serving.model import Model
from firstrate.serving.storage.cache import Cache

if TYPE_CHECKING:
    from firstrate.experiment.planning.jobs import Job

DEFAULT_METHOD = "newcomer"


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
        ours = [it for it in named if self._label(it) is not None]
        if study is not None and not ours:
            raise InputError(f"The study '{study}' does not use the data set '{self._name}'.")
        self._studies = sorted(ours, key=lambda it: list(PROTOCOLS).index(it.protocol.name))
        self._cache = Cache(f"{self._name}-{fingerprint(origin)}")

    def default_method(self, output: Path) -> tuple[str, str]:
        """The method to fit into `output` if none is named, and why."""
        from firstrate.serving.choosing import choose_method

        studies = [study.name for study in self._studies]
        return choose_method(studies, self._name, output, DEFAULT_METHOD)

    def fit(self, name: str, ask: Sequence[str] = (), protocol: str | None = None) -> Model:
        """`protocol` serves if no study suits the method. By default it follows from the data."""
        from firstrate.serving.final_fit import default_protocol, fit_final

        def resolved(fallback: str) -> ResolvedStudy:
            bare = {"protocol": fallback, "dataset": self._name, "methods": [name]}
            study = self._study_for(name)
            settings = study.settings if study else validate(PROTOCOLS[fallback].settings, bare)
            methods = list(dict.fromkeys([*settings.methods, name]))
            events = {key: it.format == "events" for key, it in config.datasets.items()}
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
        own = named_in(f"{name} {ask or ''}", experiment.own).values()
        more = [ask] if ask and ask not in USUAL_STRATEGIES else []
        files = input_files(self._dataset, experiment.folder)
        key = fingerprint(
            experiment.config.model_dump(),
            [(file, content_digest(file)) for file in files],
            [method_fingerprint(method) for method in own],
        )
        model = self._cache.model(
            fingerprint(name, more, protocol),
            key,
            lambda: self.fit(name, more, protocol),
            experiment.folder,
            [value for method in own for value in method.params.values()],
        )
        for method in own:
            load_class(method)  # The user's code may import its neighbours as it scores.
        return model

    def _study_for(self, name: str) -> ResolvedStudy | None:
        """One that compares this method, or else one that could. Real newcomers come first."""
        known = self._experiment.own.get(name, METHODS.get(name))
        is_regressor = known is not None and known.kind == "regressor"
        able = [it for it in self._studies if is_regressor or it.protocol.final_steps]
        if is_regressor:
            able.sort(key=lambda it: it.protocol.final_steps is not None)
        return next((it for it in self._studies if name in it.methods), next(iter(able), None))

    def _label(self, study: ResolvedStudy) -> str | None:
        """The variant on our data set that is nearest to the settings before the sweep."""
        before = study.settings.for_data(self._dataset.format == "events").model_dump()
        distances = {
            label: sum(it != before[key] for key, it in variant.settings.model_dump().items())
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
        from firstrate.experiment.planning.data_jobs import plan_dataset
        from firstrate.experiment.planning.freshness import Freshness

        dataset, folder, seed = self._dataset, self._experiment.folder, self._experiment.config.seed

        def output(job: "Job", build: Callable[[Path], Any]) -> Path:
            """What a run in this folder has already made, or else the cache's own copy."""
            is_made = Freshness(Path).is_done(job)
            return Path(job.output) if is_made else self._cache.folder(job.rule, job.key, build)

        def prepare_into(target: Path) -> None:
            self._note(f"Preparing the data set {self._name}, for this first time only.")
            download = download_of(dataset)
            prepare(dataset, folder, cached(download) if download else None, seed, target)

        jobs = plan_dataset(self._name, dataset, folder, seed)
        prepared = output(jobs.prepare, prepare_into)
        binary = output(jobs.binarize, lambda it: binarize(prepared, dataset.attributes, it))
        return Prepared(prepared).load(binary / "attributes.parquet")
