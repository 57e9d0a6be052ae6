"""From a command's options to the model that serves it."""

from pathlib import Path
from typing import NamedTuple

from firstrate.config.datasets import Dataset
from firstrate.errors import InputError
from firstrate.experiment.config_schema import Config
from firstrate.experiment.configs import Experiment, find_config, load_experiment, named_in
from firstrate.serving.configured import DEFAULT_METHOD, Configured
from firstrate.serving.model import Model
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
            return Model.open(self.model, self.trust)
        config = self.config
        if not config and self.dataset and (self.dataset != DEMO or Path("config.yaml").is_file()):
            config = "config.yaml"
        experiment = load_experiment(find_config(config)) if config else _whole_demo()
        if self.catalogue:
            return _from_catalogue(self, strategy, experiment)
        origin = str(find_config(config).resolve()) if config else DEMO
        # Favourites that somebody types are not the first things that a site showed them.
        protocol = None if config else "given_n"
        configured = Configured(experiment, origin, self.dataset, note)
        return configured.cached(self.method or DEFAULT_METHOD, strategy, protocol)


def _whole_demo() -> Experiment:
    # The folder is the same from anywhere, since the cache records paths from it.
    return Experiment(Config(datasets={DEMO: Dataset(format="demo")}), Path("/"), {}, {})


def _from_catalogue(origin: Origin, strategy: str | None, experiment: Experiment) -> Model:
    from firstrate.serving import content_models

    assert origin.catalogue
    name = origin.method or content_models.DEFAULT_METHOD
    catalogue, prior = content_models.open_catalogue(origin.catalogue, origin.trust)
    own, about = named_in(name, experiment.own), {"seed": experiment.config.seed}
    strategies = [strategy or content_models.STRATEGIES[0]]
    return content_models.content_model(name, own, catalogue, prior, about, strategies)
