"""The options that the commands for serving share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from firstrate.errors import InputError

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
ModelFile = Annotated[
    Path | None,
    typer.Option("--model", metavar="FILE", help="Work from this file of `firstrate fit` alone."),
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Let a model file run the code that it holds.")
]
MethodName = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help="Any method of any protocol. Default: newcomer, or bayes_prior with --catalogue.",
    ),
]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many items to list.")]
Have = Annotated[
    list[str] | None,
    typer.Option("--have", metavar="ATTRIBUTE", help="List only items with it. May be repeated."),
]
Lack = Annotated[
    list[str] | None,
    typer.Option("--lack", metavar="ATTRIBUTE", help="List no item with it. May be repeated."),
]
Only = Annotated[
    Path | None,
    typer.Option("--only", metavar="FILE", help="List only the items whose ids this file holds."),
]
Exclude = Annotated[
    Path | None,
    typer.Option("--exclude", metavar="FILE", help="List no item whose id this file holds."),
]
Context = Annotated[
    list[str] | None,
    typer.Option("--context", metavar="NAME=VALUE", help="What is known on arrival. Repeatable."),
]
Novelty = Annotated[
    float | None,
    typer.Option(
        "--novelty", min=0, max=1, metavar="X", help="How far to favour less known items, 0 to 1."
    ),
]
FileScale = Annotated[
    str | None,
    typer.Option(
        "--scale", metavar="LOW-HIGH", help="The scale of the file's ratings, such as 1-10."
    ),
]


def scale_ends(text: str | None) -> tuple[float, float] | None:
    """
    >>> scale_ends("0.5-5"), scale_ends("-10..10")
    ((0.5, 5.0), (-10.0, 10.0))
    """
    if text is None:
        return None
    if found := re.fullmatch(r" *(-?\d+(?:\.\d+)?) *(?:-|–|\.\.|to) *(-?\d+(?:\.\d+)?) *", text):
        return float(found[1]), float(found[2])
    raise InputError(f"--scale takes the lowest and the highest rating, as in 1-10, not '{text}'.")


def context_of(pairs: list[str] | None) -> dict[str, str] | None:
    """
    >>> context_of(["Country=United Kingdom"])
    {'Country': 'United Kingdom'}
    """
    if bare := [pair for pair in pairs or () if "=" not in pair]:
        raise InputError(f"--context takes NAME=VALUE, as in Country=France, not '{bare[0]}'.")
    return dict(pair.split("=", 1) for pair in pairs) if pairs else None


def ids_in(file: Path | None) -> list[str] | None:
    from firstrate.datasets.id_lists import read_ids

    return None if file is None else read_ids(file)
