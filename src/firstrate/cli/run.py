"""`firstrate run`: Snakemake, on the bundled workflow, in the current folder."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from firstrate.errors import InputError
from firstrate.experiment import bundle

if TYPE_CHECKING:
    from firstrate.experiment.planning.plan import Plan

_ONLY_LOOKING = {"-n", "--dry-run", "--dryrun", "--report", "--lint", "-S", "--summary", "-l"}
_FORCING = {"-R", "--forcerun", "-F", "--forceall", "-f", "--force"}
_OWN_OUTPUT = {"--verbose", "-q", "--quiet", "--logger", "--debug"}
_TARGETS = {"all", "catalogues"}
_DRAWING = {"--dag", "--rulegraph", "--filegraph"}


def run(context: typer.Context) -> None:
    """Run an experiment: firstrate run [CONFIG] [OPTIONS] [TARGETS].

    CONFIG is a file or a preset's name (default: ./config.yaml). Outputs go under this folder.
    A target, such as results/STUDY/summary.csv, makes only that file.

    \b
    Common options:
      --cores N        Use at most N cores. Default: all.
      -n, --dry-run    List what would be done, and do nothing.
      --profile slurm  Submit the jobs to a Slurm cluster.
      -k, --keep-going If a job fails, finish the jobs that do not need it.
      -R RULE          Redo a rule, and what follows from it.
      --verbose        Show Snakemake's messages in place of the progress bar.

    Any other option goes to Snakemake: see `snakemake --help`.
    """
    from firstrate.experiment.configs import find_config, load_experiment
    from firstrate.experiment.execution.run_state import claim_folder
    from firstrate.experiment.freshness import Freshness
    from firstrate.experiment.planning.plan import Plan

    options = list(context.args)
    flags = {option.partition("=")[0] for option in options}
    if flags & {"--configfile", "--configfiles", "-d", "--directory"}:
        raise InputError(
            "Name the config first, as in `firstrate run my.yaml`, and run that in the folder "
            "where the outputs belong."
        )
    if "--verbose" in options:
        options.remove("--verbose")  # A second one reaches Snakemake, for its debugging output.
    config = find_config(_take_config(options))
    experiment = load_experiment(config)
    working = not flags & (_ONLY_LOOKING | _DRAWING)
    if working:
        claim_folder()
    plan = None if flags & {"--config", "-C"} else Plan(experiment)
    if plan:
        for line in plan.statement_of_work(Freshness(Path())):
            typer.echo(line + (", unless forced" if flags & _FORCING else ""), err=not working)
    options += ["--snakefile", str(bundle.SNAKEFILE), "--configfile", str(config)]
    if not _snakemake(options, with_progress=working and not flags & _OWN_OUTPUT):
        sys.exit(1)
    if working:
        _conclude(plan)


def _snakemake(options: list[str], with_progress: bool) -> bool:
    from rich.console import Console

    from firstrate.cli.progress import RunProgress
    from firstrate.experiment.engine.command import run_snakemake

    if not with_progress:
        return run_snakemake(options)
    progress = RunProgress(Console(stderr=True, soft_wrap=True))
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, progress.interrupted)
    try:
        succeeded = run_snakemake(options, progress)
    finally:
        progress.stop()
    for message in progress.last_words(succeeded):
        typer.echo(message, err=not succeeded)
    return succeeded


def _conclude(plan: "Plan | None") -> None:
    """How the data was read, the answer if the report is that of this config, and its path."""
    from firstrate.datasets.card_lines import card_lines
    from firstrate.experiment.freshness import Freshness
    from firstrate.files import read_json

    freshness = Freshness(Path())
    for name, jobs in plan.datasets.items() if plan else ():
        if freshness.is_done(jobs.prepare):
            lines = card_lines(read_json(Path(jobs.prepare.entry, "card.json")))
            typer.echo(f"\n{name}: " + "\n  ".join(lines))
    report = Path("reports/index.html").absolute()
    if freshness.is_published(plan.report) if plan else report.exists():
        answer = report.with_name("answer.txt")
        if answer.exists() and (text := answer.read_text(encoding="utf-8").strip()):
            typer.echo(f"\n{text}\n")
        typer.echo(f"Report: {report}")


def _take_config(options: list[str]) -> str:
    """Remove CONFIG from the options: a YAML file anywhere, or a first word that is no target."""
    for place, (previous, word) in enumerate(zip(["", *options], options, strict=False)):
        is_yaml = word.endswith((".yaml", ".yml")) and not previous.endswith("profile")
        is_target = word.startswith(("results/", "reports/")) or word in _TARGETS
        if not word.startswith("-") and (is_yaml or (place == 0 and not is_target)):
            return options.pop(place)
    return "config.yaml"
