"""`firstrate ask`: a short interview, then a top list."""

from pathlib import Path
from typing import Annotated

import typer

from firstrate.cli import options

INTERRUPTED = 130


def ask(
    file: Annotated[
        Path,
        typer.Option("--ratings", metavar="FILE", help="Save the answers here, or resume from it."),
    ] = Path("my_ratings.csv"),
    model: options.ModelFile = None,
    trust: options.Trust = False,
    config: options.ConfigName = None,
    dataset: options.DatasetName = None,
    catalogue: options.CatalogueFile = None,
    method: options.MethodName = None,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="adaptive, designed, popular, random, resolving, spanning, informative, "
            "or your own. "
            "Default: the model's first, or informative with --catalogue.",
        ),
    ] = None,
    questions: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop after this many new answers.")
    ] = 10,
    count: options.Count = 10,
    have: options.Have = None,
    lack: options.Lack = None,
    only: options.Only = None,
    exclude: options.Exclude = None,
    context: options.Context = None,
    novelty: options.Novelty = None,
    scale: options.FileScale = None,
) -> None:
    """Ask what you think of a few items, save your answers, and recommend."""
    from firstrate.serving.list_rules import ListRules
    from firstrate.serving.terminal.origin import Origin
    from firstrate.serving.terminal.output import note, show_lists
    from firstrate.serving.terminal.questioning import question
    from firstrate.serving.terminal.ratings_file import RatingsFile

    ends, known = options.scale_ends(scale), options.context_of(context)
    ids = options.ids_in(only), options.ids_in(exclude)
    rules = ListRules(count, have or (), lack or (), novelty, None, *ids)
    served = Origin(config, dataset, catalogue, model, trust, method).open(strategy)
    asker = served.strategy(strategy)
    answers = RatingsFile(file, served, note, ends)
    served.lists(answers.person, rules, known)  # A wrong option is refused before any question.
    answers.resume()
    try:
        question(served.catalogue, asker, answers, questions)
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    finally:
        print(f"\nYour answers are saved in {file}. Run the same command to go on.\n")
    show_lists(served, None, answers.person, rules, known)
