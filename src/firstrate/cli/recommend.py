"""`firstrate recommend`: top lists from a file of one person's ratings, or of many people's."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from firstrate.cli import options
from firstrate.errors import InputError


def recommend(
    ratings: Annotated[
        Path, typer.Argument(help="Rows of `item, rating`, by id or by title, and perhaps `user`.")
    ],
    model: options.ModelFile = None,
    trust: options.Trust = False,
    config: options.ConfigName = None,
    dataset: options.DatasetName = None,
    catalogue: options.CatalogueFile = None,
    method: options.MethodName = None,
    count: options.Count = 10,
    form: Annotated[
        Literal["table", "csv", "json"] | None,
        typer.Option("--format", help="Default: a table for one person, and csv for several."),
    ] = None,
    have: options.Have = None,
    lack: options.Lack = None,
    only: options.Only = None,
    exclude: options.Exclude = None,
    context: options.Context = None,
    novelty: options.Novelty = None,
    among: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Rank only the N most rated items. Default: 1000 for content methods, else all.",
        ),
    ] = None,
    scale: options.FileScale = None,
    why: Annotated[
        bool, typer.Option("--why", help="Give reasons for several people too, which is slower.")
    ] = False,
) -> None:
    """Recommend items from people's ratings, which stay on this machine."""
    from firstrate.serving.list_rules import ListRules
    from firstrate.serving.terminal.origin import Origin
    from firstrate.serving.terminal.output import note, show_lists
    from firstrate.serving.terminal.ratings_file import RatingsFile

    ends, known = options.scale_ends(scale), options.context_of(context)
    ids = options.ids_in(only), options.ids_in(exclude)
    rules = ListRules(count, have or (), lack or (), novelty, among, *ids)
    if not ratings.is_file():
        raise InputError(f"{ratings} does not exist. `firstrate ask` writes such a file.")
    served = Origin(config, dataset, catalogue, model, trust, method).open()
    users, people = RatingsFile(ratings, served, note, ends).read()
    if users is None and not len(people.ratings):
        note(f"{ratings} holds no ratings, so this is a visitor's list. `firstrate ask` gets some.")
    show_lists(served, users, people, rules, known, form, why)
