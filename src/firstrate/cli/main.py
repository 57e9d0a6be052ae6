"""The commands, and their errors as one message each."""

import gc
import sys
import warnings
from importlib.util import find_spec
from typing import Annotated

import typer

from firstrate.cli.ask import ask
from firstrate.cli.clean import clean
from firstrate.cli.fit import fit
from firstrate.cli.init import init
from firstrate.cli.recommend import recommend
from firstrate.cli.resolve import resolve
from firstrate.cli.run import run
from firstrate.cli.update import update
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
app.command()(clean)
app.command()(fit)
app.command()(update)
app.command()(recommend)
app.command()(ask)
app.command()(resolve)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"firstrate {version('firstrate')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Collecting among what imports create, then and at exit, would take a third of a `recommend`.
    gc.set_threshold(200_000)
    warnings.formatwarning = lambda message, *_, **__: f"{message}\n"
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        if find_spec("snakemake"):
            raise
        sys.exit(f"Error: this needs {error.name}, which an install for serving leaves out.")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()
