"""`firstrate recommend`: a top list from a file of one person's ratings."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from firstrate.cli.options import CatalogueFile, ConfigName, Count, DatasetName, MethodName


def recommend(
    ratings: Annotated[Path, typer.Argument(help="Rows of `item, rating`, by id or by title.")],
    config: ConfigName = None,
    dataset: DatasetName = None,
    catalogue: CatalogueFile = None,
    method: MethodName = None,
    count: Count = 10,
    form: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", help="How to print the list.")
    ] = "table",
    among: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Rank only the N most rated items. Default: 1000 for content methods, else all.",
        ),
    ] = None,
) -> None:
    """Recommend items from your ratings, which stay on this machine."""
    from firstrate.collaborative.profile import Profile
    from firstrate.datasets.own_ratings import read_own_ratings
    from firstrate.errors import InputError
    from firstrate.serving.matching import Matcher
    from firstrate.serving.output import note, show
    from firstrate.serving.recommending import advise
    from firstrate.serving.setting import Setting

    setting = Setting(config, dataset, catalogue, note)
    chosen, typed = setting.method(method), read_own_ratings(ratings)
    known = setting.catalogue
    people = Matcher(known.items, known.titles, known.prior.counts, known.scale).match(typed, note)
    if len(people.starts) > 2 or not len(people.items):
        raise InputError(
            f"{ratings} must hold one person's ratings. `firstrate ask` collects some."
        )
    order = people.items.argsort()
    profile = Profile(people.items[order], people.ratings[order])
    show(advise(setting, chosen, profile, count, among), form)
