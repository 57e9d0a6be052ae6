"""`firstrate update`: a model file learns from a log's later rows."""

from pathlib import Path
from typing import Annotated

import typer

from firstrate.cli import options
from firstrate.errors import InputError


def update(
    logs: Annotated[
        list[Path],
        typer.Argument(
            metavar="LOG...", help="Files, folders or patterns, in the data set's columns."
        ),
    ],
    model: Annotated[Path, typer.Option("--model", metavar="FILE", help="The model to replace.")],
    users: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The users' context, if the data set has such a file."),
    ] = None,
    trust: options.Trust = False,
) -> None:
    """Let a model learn from the rows that are later than its last, and replace its file."""
    from firstrate.serving.terminal.update_queue import update_file

    if not model.is_file():
        raise InputError(f"There is no file {model}. `firstrate fit --output FILE` writes a model.")
    before, after = update_file(model, logs, users, trust)
    last = after.about["last_event"]
    if after is before:
        typer.echo(f"{model} stays as it is: no row is later than its last event, {last}.")
        return
    rows = after.about["rows_since_fit"] - before.about.get("rows_since_fit", 0)
    items = len(after.catalogue.items) - len(before.catalogue.items)
    typer.echo(f"Updated {model}. New rows: {rows:,}. New items: {items:,}. Last event: {last}.")
