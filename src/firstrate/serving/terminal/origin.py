"""From a command's options to the model that serves it."""

from pathlib import Path
from typing import NamedTuple

from firstrate.config.datasets import Dataset
from firstrate.config.root import Config
from firstrate.errors import InputError
from firstrate.experiment.configs import Experiment, find_config, load_experiment, named_in
from firstrate.serving.configured import DEFAULT_METHOD, Configured
from firstrate.serving.model import Model
from firstrate.serving.storage.model_file import read_model
from firstrate.serving.terminal.output import note

DEMO = "demo"


class Origin(NamedTuple):
    """A model file, a catalogue file, or a config's data set. With none, the whole demo data."""

    config: str | None = None
    dataset: str | None = None
    catalogue: Path | None = None
    model: Path | None = None
    trust: bool = False
    method: str | None = None

    def open(self, strategy: str | None = None) -> Model:
        """With this asking strategy, if it can be fitted here."""
        for alone, others in ("model", "config dataset catalogue method"), ("catalogue", "dataset"):
            for other in others.split() if getattr(self, alone) else ():
                if getattr(self, other):
                    raise InputError(f"--{alone} settles what --{other} would choose. Give one.")
        if self.model:
            return read_model(self.model, self.trust)
        config = self.config
        if not config and self.dataset and (self.dataset != DEMO or Path("config.yaml").is_file()):
            config = "config.yaml"
        experiment = load_experiment(find_config(config)) if config else _whole_demo()
        if self.catalogue:
            return _from_catalogue(self.catalogue, self.method or "bayes_prior", experiment)
        origin = str(find_config(config).resolve()) if config else DEMO
        # Favourites that somebody types are not the first things that a site showed them.
        protocol = None if config else "given_n"
        configured = Configured(experiment, origin, self.dataset, note)
        return configured.cached(self.method or DEFAULT_METHOD, strategy, protocol)


def _whole_demo() -> Experiment:
    # The folder is the same from anywhere, since the cache records paths from it.
    return Experiment(Config(datasets={DEMO: Dataset(format="demo")}), Path("/"), {}, {})


def _from_catalogue(path: Path, name: str, experiment: Experiment) -> Model:
    from firstrate.asking.pooled import Pooled
    from firstrate.content.asking import STRATEGIES
    from firstrate.content.ranker import ContentRanker
    from firstrate.methods.naming import check_on_events, resolve
    from firstrate.methods.registry import METHODS
    from firstrate.protocols.given_n import GivenNSettings
    from firstrate.serving.storage.catalogue_file import read_catalogue

    known, seed = METHODS | named_in(name, experiment.own), experiment.config.seed
    offers = GivenNSettings(protocol="given_n", methods=[name]).offers()
    methods, _ = resolve([name], known, offers, "lists")
    if methods[name].kind != "regressor":
        content = ", ".join(key for key, it in known.items() if it.kind == "regressor")
        raise InputError(
            f"'{name}' needs other users' ratings, and a catalogue holds none. Give --model or "
            f"--config in place of --catalogue, or a content method: {content}."
        )
    catalogue, prior = read_catalogue(path)
    if catalogue.is_events:
        check_on_events(methods)
    ranker = ContentRanker(methods[name])
    ranker.start_from(catalogue.attributes, prior, catalogue.scale, seed)
    strategies = {
        key: Pooled(key).start_from(catalogue.attributes, prior, seed)
        for key in ("informative", *STRATEGIES)
    }
    return Model(name, catalogue, ranker, strategies, {"seed": seed})
