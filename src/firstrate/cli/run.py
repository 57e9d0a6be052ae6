"""`firstrate run`: Snakemake, on the bundled workflow, in the current folder."""

from pathlib import Path

import typer

from firstrate.errors import InputError
from firstrate.experiment import bundle

_ONLY_LOOKING = {"-n", "--dry-run", "--dryrun", "--report", "--lint", "-S", "--summary", "-l"}
_DRAWING = {"--dag", "--rulegraph", "--filegraph"}


def run(context: typer.Context) -> None:
    """Run an experiment: firstrate run [CONFIG] [SNAKEMAKE OPTIONS].

    CONFIG is a file or a preset's name (default: ./config.yaml). Outputs go under this folder.
    """
    from firstrate.experiment.loading import find_config, load_experiment
    from firstrate.experiment.plan import Plan
    from firstrate.experiment.session import claim_folder

    options = list(context.args)
    named = options and not options[0].startswith("-")
    flags = {option.partition("=")[0] for option in options}
    if flags & {"--configfile", "--configfiles", "-d", "--directory"}:
        raise InputError(
            "Name the config first, as in `firstrate run my.yaml`, and run that in the folder "
            "where the outputs belong."
        )
    config = find_config(options.pop(0) if named else "config.yaml")
    experiment = load_experiment(config)
    working = not flags & (_ONLY_LOOKING | _DRAWING)
    if working:
        claim_folder()
    if not flags & {"--config", "-C"}:  # Otherwise the file is not the whole experiment.
        for line in Plan(experiment).statement_of_work():
            typer.echo(line, err=bool(flags & _DRAWING))
    quiet = ["--quiet", "rules", "host"] if working and not flags & {"-q", "--quiet"} else []
    _snakemake(
        *_with_bundled_profiles(options),
        *quiet,
        *("--snakefile", str(bundle.SNAKEFILE), "--configfile", str(config)),
    )
    report = Path("reports/index.html").absolute()
    if working and report.exists() and not Plan(experiment).report.is_stale(Path):
        typer.echo(f"Report: {report}")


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
