"""`firstrate resolve`: a few items whose ratings identify any hypercube vertex."""

from typing import Annotated

import typer

from firstrate.cli import options


def resolve(
    model: options.ModelFile = None,
    trust: options.Trust = False,
    config: options.ConfigName = None,
    dataset: options.DatasetName = None,
    catalogue: options.CatalogueFile = None,
    among: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Choose among the N most rated items. Default: all."),
    ] = None,
) -> None:
    """List a small resolving set of items, or the attributes that they cannot separate."""
    from firstrate.serving.terminal.origin import Origin
    from firstrate.serving.terminal.output import show_lines
    from firstrate.serving.terminal.resolution import describe_resolving_set

    # Only the items matter, so the cheapest method will do.
    method = None if model or catalogue else "popular"
    served = Origin(config, dataset, catalogue, model, trust, method).open()
    show_lines(describe_resolving_set(served.catalogue, among, served.about["seed"]))
