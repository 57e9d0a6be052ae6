"""The commands, and their errors as one message each."""

import sys

import typer

from firstrate.cli.ask import ask
from firstrate.cli.init import init
from firstrate.cli.recommend import recommend
from firstrate.cli.resolve import resolve
from firstrate.cli.run import run
from firstrate.errors import InputError

app = typer.Typer(
    help="Which recommender best serves a new user from their first few ratings?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(init)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
app.command()(recommend)
app.command()(ask)
app.command()(resolve)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
