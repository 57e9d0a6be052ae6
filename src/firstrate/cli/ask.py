"""`firstrate ask`: a short interview, then a top list."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from firstrate.cli.options import CatalogueFile, ConfigName, Count, DatasetName, MethodName

INTERRUPTED = 130


def ask(
    file: Annotated[
        Path,
        typer.Option("--ratings", metavar="FILE", help="Save the answers here, or resume from it."),
    ] = Path("my_ratings.csv"),
    config: ConfigName = None,
    dataset: DatasetName = None,
    catalogue: CatalogueFile = None,
    method: MethodName = None,
    strategy: Annotated[
        Literal["informative", "popular", "resolving", "random"],
        typer.Option(help="How to pick each question among the most rated items."),
    ] = "informative",
    questions: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop after this many new ratings.")
    ] = 10,
    count: Count = 10,
) -> None:
    """Ask what you think of a few items, save your answers, and recommend."""
    from firstrate.serving.answers import Answers
    from firstrate.serving.interview import interview
    from firstrate.serving.output import note, show
    from firstrate.serving.recommending import advise
    from firstrate.serving.setting import Setting

    setting = Setting(config, dataset, catalogue, note)
    chosen = setting.method(method)
    answers = Answers(file, setting.catalogue, note)
    try:
        interview(setting.catalogue, answers, strategy, questions, setting.seed)
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    finally:
        print(f"\nYour answers are saved in {file}. Run the same command to go on.\n")
    if answers.ratings:
        show(advise(setting, chosen, answers.profile, count), "table")
    else:
        note("Rate at least one item to get recommendations.")
