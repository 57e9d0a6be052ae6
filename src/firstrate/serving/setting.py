"""From a command's options to a catalogue and a method."""

from collections.abc import Callable
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

from firstrate.collaborative.expressions import PAPER_EXPANDERS, Expression, other_expanders
from firstrate.config.datasets import Dataset
from firstrate.config.root import Config
from firstrate.config.studies import ContentStudy, GivenNStudy
from firstrate.errors import InputError, suggest
from firstrate.experiment.loading import Experiment, find_config, load_experiment
from firstrate.methods.building import load_class
from firstrate.methods.method import Recipe
from firstrate.methods.registry import content_methods, expanders, recommenders, resolve
from firstrate.serving.catalogue import Catalogue, read_catalogue
from firstrate.serving.workshop import Workshop

DEMO = "demo"


class Method(NamedTuple):
    name: str
    definition: Recipe | Expression
    content: bool


class Setting:
    """A catalogue file, or a config's data set. With neither, the whole of the demo data."""

    def __init__(
        self,
        config: str | None,
        dataset: str | None,
        catalogue_file: Path | None,
        note: Callable[[str], None],
    ) -> None:
        if catalogue_file and dataset:
            raise InputError("--catalogue and --dataset both choose the items. Give one of them.")
        if config is None and dataset and (dataset != DEMO or Path("config.yaml").is_file()):
            config = "config.yaml"
        if config is None:
            self._origin = DEMO
            whole_demo = Config(datasets={DEMO: Dataset(format="demo")})
            self._experiment = Experiment(whole_demo, Path.cwd(), {}, {})
        else:
            file = find_config(config)
            self._origin, self._experiment = str(file.resolve()), load_experiment(file)
        self._file, self._note = catalogue_file, note
        self._dataset = "" if catalogue_file else self._chosen(dataset)
        self.seed = self._experiment.config.seed

    def _chosen(self, dataset: str | None) -> str:
        names = list(self._experiment.config.datasets)
        if dataset is None and len(names) != 1:
            raise InputError(f"Say which data set with --dataset. {suggest('', names)}")
        if dataset is not None and dataset not in names:
            raise InputError(f"The config has no data set '{dataset}'. {suggest(dataset, names)}")
        return dataset or names[0]

    @cached_property
    def catalogue(self) -> Catalogue:
        return read_catalogue(self._file) if self._file else self._workshop.catalogue()

    def method(self, name: str | None) -> Method:
        """Any method of either protocol. By default, the most accurate that can run here."""
        name = name or ("bayes_prior" if self._file else "newcomer")
        own, content = self._experiment.own, content_methods(self._study("content"))
        if name in content or (name in own and _is_regressor(own[name])):
            return Method(name, (content | own)[name], content=True)
        study = self._study("given_n")
        known = [*content, *recommenders(study), *own]
        if name not in known and name.isidentifier():
            stem = name.rstrip("0123456789")
            if stem not in (*PAPER_EXPANDERS, *expanders(study, own)):
                raise InputError(f"There is no method '{name}'. {suggest(name, known)}")
        definition = resolve(name, study, own)
        if self._file:
            raise InputError(
                f"'{name}' needs other users' ratings, and a catalogue holds none. Give --config "
                f"in place of --catalogue, or a content method: {', '.join(content)}."
            )
        if name in own and not hasattr(load_class(own[name]), "score"):
            raise InputError(f"'{name}' is an expander, so it needs a count, such as {name}5.")
        return Method(name, definition, content=False)

    def recommender(self, method: Method) -> Any:
        """A collaborative method, fitted."""
        if isinstance(method.definition, Recipe):
            return self._workshop.fitted(method.name, method.definition)

        from firstrate.collaborative.expansion import ExpandedKNN

        study = self._study("given_n")
        recipes = expanders(study, self._experiment.own)
        needed = other_expanders(method.definition)
        fitted = {name: self._workshop.fitted(name, recipes[name]) for name in sorted(needed)}
        model = ExpandedKNN(method.definition, study.knn.model_dump(), fitted)
        return model.fit(self._workshop.training)

    @cached_property
    def _workshop(self) -> Workshop:
        relevant = self._study("given_n").relevant_rating
        return Workshop(self._experiment, self._dataset, self._origin, relevant, self._note)

    def _study(self, protocol: str) -> Any:
        """The data set's first study of this protocol, whose settings the methods take."""
        for study in self._experiment.config.studies.values():
            if study.protocol == protocol and study.dataset == self._dataset:
                return study
        kind: Any = ContentStudy if protocol == "content" else GivenNStudy
        return kind.model_construct(protocol=protocol)


def _is_regressor(recipe: Recipe) -> bool:
    method_class = load_class(recipe)
    return hasattr(method_class, "predict") and len(signature(method_class.fit).parameters) > 2
