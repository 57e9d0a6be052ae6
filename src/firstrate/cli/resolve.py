"""`firstrate resolve`: a few items whose ratings identify any hypercube vertex."""

from typing import Annotated

import typer

from firstrate.cli.options import CatalogueFile, ConfigName, DatasetName


def resolve(
    config: ConfigName = None,
    dataset: DatasetName = None,
    catalogue: CatalogueFile = None,
    among: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Choose among the N most rated items. Default: all."),
    ] = None,
) -> None:
    """List a small resolving set of items, or the attributes that they cannot separate."""
    from firstrate.serving.output import note, show_lines
    from firstrate.serving.resolution import describe_resolving_set
    from firstrate.serving.setting import Setting

    setting = Setting(config, dataset, catalogue, note)
    show_lines(describe_resolving_set(setting.catalogue, among, setting.seed))
