"""`firstrate run`: Snakemake, on the bundled workflow, in the current folder."""

from pathlib import Path

import typer

from firstrate.errors import InputError
from firstrate.experiment import bundle

_ONLY_LOOKING = {"-n", "--dry-run", "--dryrun", "--report", "--lint", "-S", "--summary", "-l"}
_FORCING = {"-R", "--forcerun", "-F", "--forceall", "-f", "--force"}
_TARGETS = {"all", "catalogues"}
_DRAWING = {"--dag", "--rulegraph", "--filegraph"}


def run(context: typer.Context) -> None:
    """Run an experiment: firstrate run [CONFIG] [SNAKEMAKE OPTIONS].

    CONFIG is a file or a preset's name (default: ./config.yaml). Outputs go under this folder.
    """
    from firstrate.experiment.execution.run_state import claim_folder
    from firstrate.experiment.loading import find_config, load_experiment
    from firstrate.experiment.planning.freshness import Freshness
    from firstrate.experiment.planning.plan import Plan

    options = list(context.args)
    flags = {option.partition("=")[0] for option in options}
    if flags & {"--configfile", "--configfiles", "-d", "--directory"}:
        raise InputError(
            "Name the config first, as in `firstrate run my.yaml`, and run that in the folder "
            "where the outputs belong."
        )
    config = find_config(_take_config(options))
    experiment = load_experiment(config)
    working = not flags & (_ONLY_LOOKING | _DRAWING)
    if working:
        claim_folder()
    plan = None if flags & {"--config", "-C"} else Plan(experiment)
    if plan:
        for line in plan.statement_of_work(Freshness(Path)):
            typer.echo(line + (", unless forced" if flags & _FORCING else ""), err=not working)
    quiet = ["--quiet", "rules", "host"] if working and not flags & {"-q", "--quiet"} else []
    _snakemake(
        *_with_bundled_profiles(options),
        *quiet,
        *("--snakefile", str(bundle.SNAKEFILE), "--configfile", str(config)),
    )
    report = Path("reports/index.html").absolute()
    if working and (Freshness(Path).is_done(plan.report) if plan else report.exists()):
        typer.echo(f"Report: {report}")


def _take_config(options: list[str]) -> str:
    """Remove CONFIG from the options: a YAML file anywhere, or a first word that is no target."""
    for place, (previous, word) in enumerate(zip(["", *options], options, strict=False)):
        is_yaml = word.endswith((".yaml", ".yml")) and not previous.endswith("profile")
        is_target = word.startswith(("results/", "reports/", "data/")) or word in _TARGETS
        if not word.startswith("-") and (is_yaml or (place == 0 and not is_target)):
            return options.pop(place)
    return "config.yaml"


def _with_bundled_profiles(options: list[str]) -> list[str]:
    """`--profile slurm` means the shipped one, unless the user has a folder of that name."""
    resolved = []
    for previous, option in zip(["", *options], options, strict=False):
        shipped = bundle.PROFILES / option
        is_name = previous == "--profile" and not Path(option).exists()
        resolved.append(str(shipped) if is_name and shipped.is_dir() else option)
    return resolved


def _snakemake(*arguments: str) -> None:
    # In this process, so that killing the command kills the run and frees the folder.
    from snakemake.cli import main

    try:
        main(list(arguments))
    except SystemExit as ending:
        if ending.code:
            raise
