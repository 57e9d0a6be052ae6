"""`firstrate fit`: one method, fitted on all of a data set, as a model file."""

from pathlib import Path
from typing import Annotated

import typer

from firstrate.cli import options


def fit(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Save it here.")],
    config: Annotated[
        str | None,
        typer.Option(
            "--config", metavar="CONFIG", help="A file or a preset. Default: ./config.yaml or demo."
        ),
    ] = None,
    dataset: options.DatasetName = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Any method. Default: the study's last verdict, or else the one in FILE.",
        ),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Take this study's settings. Default: arrivals first."),
    ] = None,
    ask: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Hold only this asking strategy. May be repeated."),
    ] = None,
) -> None:
    """Fit a method as its study does, on all of the data, and save it as one file."""
    from firstrate.experiment.configs import find_config, load_experiment
    from firstrate.serving.configured import Configured
    from firstrate.serving.storage.model_file import check_target, model_lock
    from firstrate.serving.terminal.output import note, show_lines

    check_target(output)
    file = find_config(config or ("config.yaml" if Path("config.yaml").is_file() else "demo"))
    configured = Configured(load_experiment(file), str(file.resolve()), dataset, note, study)
    if method is None:
        method, reason = configured.default_method(output)
        show_lines([reason])
    model = configured.fit(method, ask or ())
    model.about["study"] = configured.study_score(method)
    with model_lock(output):
        model.save(output)
    show_lines([f"Saved {output}: {repr(model).removeprefix('<Model: ').removesuffix('>')}."])
