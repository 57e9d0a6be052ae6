"""Models that need only the items' attributes and a table of aggregates: catalogue files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.asking.by_attributes import POOL, Informative, Spanning
from firstrate.asking.hypercube_set import resolving_first
from firstrate.asking.plain import FixedOrder
from firstrate.content.prior import Prior, prior_of
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError, suggest
from firstrate.methods.content_ranker import ContentRanker
from firstrate.methods.method import Method
from firstrate.methods.naming import check_on_events, resolve
from firstrate.methods.registry import METHODS
from firstrate.protocols.given_n import GivenNSettings
from firstrate.seeds import generator
from firstrate.serving.final_fit import describe_fit
from firstrate.serving.model import Model
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.storage.catalogue_format_1 import is_catalogue_of_format_1, read_catalogue

DEFAULT_METHOD = "bayes_prior"
STRATEGIES = ("informative", "popular", "random", "spanning", "resolving")


def export_catalogue(data: Data, seed: int, target: Path) -> None:
    """Write the model of `bayes_prior`, from which any other content method can start too."""
    training = Training.of(data.established(), None, seed)
    prior = prior_of(training)
    catalogue = ServedCatalogue.counted(training.data.catalogue, prior.counts)
    about = describe_fit(data, training, "content")
    content_model(DEFAULT_METHOD, {}, catalogue, prior, about, STRATEGIES[:-1]).save(target)


def open_catalogue(path: Path, trust: bool) -> tuple[ServedCatalogue, Prior]:
    if not path.is_file():
        raise InputError(
            f"There is no file {path}. `firstrate run catalogues` writes "
            "results/catalogues/DATASET.model."
        )
    if is_catalogue_of_format_1(path):
        return read_catalogue(path)
    model = Model.open(path, trust)
    if model.method != DEFAULT_METHOD:
        raise InputError(f"{path} is a model of {model.method}, and no catalogue. Use --model.")
    return model.catalogue, model.recommender.prior_


def content_model(
    name: str,
    own: Mapping[str, Method],
    catalogue: ServedCatalogue,
    prior: Prior,
    about: dict[str, Any],
    strategies: Sequence[str],
) -> Model:
    """`own` are the config's methods, and `about` has the seed."""
    known = METHODS | dict(own)
    offers = GivenNSettings(protocol="given_n", methods=[name]).offers()
    methods, _ = resolve([name], known, offers, "lists")
    if methods[name].kind != "regressor":
        content = ", ".join(key for key, method in known.items() if method.kind == "regressor")
        raise InputError(
            f"'{name}' needs other users' ratings, and a catalogue holds none. Give --model or "
            f"--config in place of --catalogue, or a content method: {content}."
        )
    if catalogue.is_events:
        check_on_events(methods)
    ranker = ContentRanker(methods[name]).start_from(catalogue, prior, about["seed"])
    askers = {key: _strategy(key, catalogue, prior, about["seed"]) for key in strategies}
    return Model(name, catalogue, ranker, askers, about)


def _strategy(name: str, catalogue: ServedCatalogue, prior: Prior, seed: int) -> Any:
    order, attributes = catalogue.most_rated, catalogue.attributes
    if name == "informative":
        return Informative().start_from(attributes, order, prior.table, POOL)
    if name == "spanning":
        return Spanning().start_from(attributes, order, pool=POOL)
    if name == "resolving":
        order = resolving_first(order, attributes, seed)
    elif name == "random":
        # Within each pool, so that people are still likely to know the items.
        draws = generator(seed, "ask").random(len(order))
        order = order[np.argsort(np.arange(len(order)) // POOL + draws)]
    elif name != "popular":
        raise InputError(
            f"A catalogue has no asking strategy '{name}'. {suggest(name, STRATEGIES)}"
        )
    return FixedOrder().start_from(order)
