"""The options that the commands for one person share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigName = Annotated[
    str | None,
    typer.Option("--config", metavar="CONFIG", help="A file or a preset. Default: the demo films."),
]
DatasetName = Annotated[
    str | None,
    typer.Option("--dataset", metavar="NAME", help="The config's data set, if it has several."),
]
CatalogueFile = Annotated[
    Path | None,
    typer.Option("--catalogue", metavar="FILE", help="Work from this catalogue file alone."),
]
MethodName = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help="Any method of either protocol. Default: newcomer, or bayes_prior with --catalogue.",
    ),
]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many items to list.")]
