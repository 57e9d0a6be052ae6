"""Which recommender best serves a new user from their first few ratings?"""

from importlib import import_module
from typing import Any

# Loaded on first use: every cluster job parses the Snakefile, which imports this package.
HOMES = {
    "BayesRegressor": "firstrate.content.bayes",
    "HypercubeRegressor": "firstrate.content.hypercube.regressor",
    "Profile": "firstrate.collaborative.profile",
    "Training": "firstrate.collaborative.training",
    "Data": "firstrate.datasets.data",
    "InputError": "firstrate.errors",
    "Model": "firstrate.serving.model",
    "Result": "firstrate.result",
    "evaluate": "firstrate.api",
    "fit": "firstrate.api",
    "load": "firstrate.api",
    "load_model": "firstrate.api",
    "load_results": "firstrate.api",
}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'firstrate' has no attribute {name!r}")
    return getattr(import_module(HOMES[name]), name)
