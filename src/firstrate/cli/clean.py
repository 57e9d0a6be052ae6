"""`firstrate clean`: free the space of intermediates that a config no longer needs."""

from typing import Annotated

import typer


def clean(
    config: Annotated[str, typer.Argument(help="A file or a preset's name.")] = "config.yaml",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="List the files, and delete none.")
    ] = False,
) -> None:
    """Delete the intermediate files here that CONFIG no longer needs.

    Results, reports and files that firstrate did not write all stay.
    """
    from firstrate.experiment import cleaning
    from firstrate.experiment.configs import find_config, load_experiment
    from firstrate.experiment.execution.run_state import claim_folder
    from firstrate.experiment.planning.plan import Plan

    experiment = load_experiment(find_config(config))
    if not dry_run:
        claim_folder()
    sizes = cleaning.clean(Plan(experiment), dry_run=dry_run)
    for file in sizes if dry_run else ():
        typer.echo(file)
    amount = f"{len(sizes):,} file{'s' * (len(sizes) != 1)}, {sum(sizes.values()) / 1e6:,.1f} MB"
    typer.echo(f"{'Would delete' if dry_run else 'Deleted'} {amount}.")
