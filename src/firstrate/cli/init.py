"""`firstrate init`: a config to start from."""

from pathlib import Path
from typing import Annotated

import typer

from firstrate.errors import InputError, suggest
from firstrate.experiment.bundle import presets
from firstrate.files import write_text


def init(
    preset: Annotated[str, typer.Option(help=f"One of: {', '.join(presets())}.")] = "demo",
) -> None:
    """Write a commented config.yaml here, to point at your own files."""
    if preset not in presets():
        raise InputError(f"There is no preset '{preset}'. {suggest(preset, presets())}")
    target = Path("config.yaml")
    if target.exists():
        raise InputError(f"{target.absolute()} already exists. Move it, or use another folder.")
    write_text(target, presets()[preset].read_text(encoding="utf-8"))
    typer.echo(f"Wrote {target}. Edit it if you like, then: firstrate run")
