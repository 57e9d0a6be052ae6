"""The commands that ship an answer and keep it fresh, quoted for a shell."""

import shlex
from pathlib import PurePath
from typing import Any

DEFAULT_CONFIG = "config.yaml"


def commands(
    study: str, dataset: str, answer: dict[str, Any], config: dict[str, Any], config_name: str
) -> list[tuple[str, str]]:
    """Each command with its purpose. They are for the folder in which the study was run."""
    model = f"{study}.model"
    fit = ["firstrate", "fit"]
    if config_name != DEFAULT_CONFIG:
        fit += ["--config", config_name]
    fit += ["--study", study, "--dataset", dataset, "--method", answer["method"]]
    if answer["strategy"]:
        fit += ["--ask", answer["strategy"]]
    ship = shlex.join([*fit, "--output", model])
    if not answer["keeps_learning"]:
        return [("Ship it, and run this again to keep it fresh", ship)]
    settings, folder = config.get("datasets", {}).get(dataset, {}), PurePath(config_name).parent
    log = _paths(settings.get("events") or settings.get("ratings"), folder)
    update = ["firstrate", "update", *(log or ["NEW_ROWS.csv"]), "--model", model]
    for users in _paths(settings.get("users"), folder)[:1]:
        update += ["--users", users]
    when = "whenever the log has grown" if log else "with the new rows in a file"
    return [("Ship it", ship), (f"Keep it fresh, {when}", shlex.join(update))]


def _paths(written: str | list[str] | None, folder: PurePath) -> list[str]:
    """A config's paths start beside it. One that starts with a dash would read as an option."""
    paths = [written] if isinstance(written, str) else written or []
    joined = [str(folder / path) for path in paths]
    return [f"./{path}" if path.startswith("-") else path for path in joined]
