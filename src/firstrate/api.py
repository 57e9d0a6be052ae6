"""The Python interface. Nothing here leaves a file in the working folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from firstrate.config.datasets import Dataset
from firstrate.config.validation import validate
from firstrate.core.data import Data
from firstrate.errors import InputError

if TYPE_CHECKING:
    from firstrate.result import Result
    from firstrate.serving.model import Model


def load(
    name: str | None = None, /, *, config: str | Path | None = None, seed: int = 0, **keys: Any
) -> Data:
    """A data set: `"demo"`, one that `config` names, or the keys of one.

    Parameters
    ----------
    name : "demo", or a data set of `config`
    config : a config file or a preset. The default is ./config.yaml
    seed : draws the items of `sample_items`
    **keys : a data set's keys, such as `format`, `scale` and `columns`. `ratings`, `events`,
        `items` and `users` may be paths or data frames: pandas', or any with Arrow's interface

    Where it has guessed which column is what, it says so on standard error.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"user": ["ann", "bob"], "item": ["tea", "tea"], "rating": [5, 3]})
    >>> load(format="table", ratings=frame, scale=(1, 5, 1))
    <Data: 2 ratings, 2 users, 1 items, 0 attributes, no times>
    """
    from firstrate.datasets.loading import load_data

    if name is None and config is None:
        return load_data(validate(Dataset, keys, folder=Path.cwd()), Path.cwd(), seed)
    from firstrate.experiment.configs import find_config, load_experiment

    experiment = load_experiment(
        find_config(str(config or ("demo" if name == "demo" else "config.yaml")))
    )
    settings = experiment.dataset(name)[1]
    if keys:
        settings = validate(
            Dataset, settings.model_dump(exclude_unset=True) | keys, folder=Path.cwd()
        )
    return load_data(settings, experiment.folder, experiment.config.seed if config else seed)


def evaluate(
    data: Data | Mapping[str, Data],
    protocol: str | Callable[..., Any],
    methods: Any,
    *,
    seed: int = 0,
    cores: int | None = None,
    **keys: Any,
) -> "Result":
    """Compare methods in a study. Its tables equal the workflow's.

    Parameters
    ----------
    data : a data set from `load`, or a mapping of them, which the study is swept over
    protocol : "arrivals", "interview", "given_n", "content", or your own function
    methods : a list of names, or a mapping from names to built-in names, classes, instances or
        entries such as `{"class": "ease", "params": {...}}`
    seed : all randomness derives from it
    cores : how many to use, by default all. It changes no number
    **keys : such as `given` or `trials`. A metric may be a function, and `ask` a strategy object

    >>> evaluate(load("demo"), "given_n", ["popular"], users=20, given=[2]).table().shape
    (1, 1)
    """
    from firstrate.experiment.arguments import study_of
    from firstrate.experiment.in_memory import run_study
    from firstrate.result import Result

    datasets = dict(data) if isinstance(data, Mapping) else {"data": data}
    if not datasets or not all(isinstance(dataset, Data) for dataset in datasets.values()):
        raise InputError(
            "evaluate needs a data set from firstrate.load(...), or a mapping of them."
        )
    study = study_of(datasets, protocol, methods, keys)
    with TemporaryDirectory(prefix="firstrate-") as scratch:
        run_study(study, datasets, seed, cores, Path(scratch))
        return Result(Path(scratch))


def fit(
    method: Any,
    data: Data,
    protocol: str | None = None,
    seed: int = 0,
    *,
    cores: int | None = None,
    study: "Result | None" = None,
    **keys: Any,
) -> "Model":
    """Tune and fit one method on all of the data, as a study with these keys does for each fold.

    Parameters
    ----------
    method : a name, a class, an instance or an entry, as for `evaluate`
    data : a data set from `load`
    protocol : the kind of newcomer to tune for: "arrivals" if the data has times, else "given_n"
    seed, cores : as for `evaluate`
    study : a result of `evaluate` or `load_results`, whose score for the method goes into `about`
    **keys : a study's keys. `ask` names the asking strategies to hold, the default one first

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"user": ["ann", "bob", "bob"], "item": ["tea", "tea", "jam"]})
    >>> fit("popular", load(format="events", events=frame)).recommend(["tea"])
      item title  score
    0  jam   jam    1.0
    """
    from firstrate.serving.final_fit import fit_given

    model = fit_given(method, data, protocol, seed, cores, keys)
    if study is not None:
        model.about["study"] = study.score_of(model.method)
    return model


def load_model(path: str | Path, trust: bool = False) -> "Model":
    """Open a saved model. One that holds a user's own code opens only with `trust=True`.

    For example, `load_model("films.model").recommend({2571: 5})`.
    """
    from firstrate.serving.model import Model

    return Model.open(Path(path), trust)


def load_results(folder: str | Path) -> "Result":
    """Open a study that the workflow ran, as in `load_results("results/arrivals").table()`."""
    from firstrate.result import Result

    return Result(Path(folder))
