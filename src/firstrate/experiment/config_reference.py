"""The config's reference page and JSON schema, generated from its models.

`make docs` writes both.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from firstrate.config.datasets import Dataset
from firstrate.config.sections import Section
from firstrate.config.study_keys import StudySettings
from firstrate.experiment import bundle
from firstrate.experiment.config_schema import Config, MethodSettings
from firstrate.files import write_text
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.protocols.own import OwnProtocolSettings
from firstrate.protocols.ranking_steps import RankingSettings

SECTIONS: dict[str, tuple[str, type[Section]]] = {
    "": ("Top level", Config),
    "datasets": ("A data set: `datasets.NAME`", Dataset),
    "methods": ("A method: `methods.NAME`", MethodSettings),
    "studies": ("Every study: `studies.NAME`", StudySettings),
    "ranking": ("Every study that ranks: `arrivals`, `interview`, `given_n`", RankingSettings),
    **{
        name: (f"With `protocol: {name}`", protocol.settings)
        for name, protocol in PROTOCOLS.items()
    },
    "own": ("With your own protocol", OwnProtocolSettings),
}
INTRODUCTION = """<!-- Generated from the models in src/firstrate/ by `make docs`. -->
# Config reference

A config is one YAML file. Relative paths start at its folder, and an unknown key is an error.
Your file replaces the default data sets and studies, also under `snakemake --configfile`.
For completion in an editor, use `workflow/schemas/config.schema.json`.
"""
_WORDS = {int: "integer", float: "number", str: "text", bool: "true or false", Path: "path"}


def keys_of(model: type[Section]) -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)]
        if inner and model is not Config:
            yield from ((f"{name}.{key}", leaf) for key, leaf in keys_of(inner[0]))
        else:
            yield field.alias or name, field


def _kind(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _kind(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(_kind(argument) for argument in arguments if argument is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in arguments)
    return {list: "list", dict: "mapping"}.get(origin) or _WORDS[annotation]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, {}):
        return ""
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def generated_files() -> dict[Path, str]:
    lines = [INTRODUCTION]
    for title, model in SECTIONS.values():
        lines += [f"## {title}\n", "| Key | Type | Default | Meaning |", "|---|---|---|---|"]
        shown = (
            base for _, base in SECTIONS.values() if base is not model and issubclass(model, base)
        )
        inherited = {key for base in shown for key, _ in keys_of(base)}
        for key, field in keys_of(model):
            if key in inherited:
                continue
            cells = f"`{key}`", _kind(field.annotation), _default(field), field.description
            lines.append(f"| {' | '.join(map(str, cells))} |")
        lines.append("")
    schema = json.dumps(Config.model_json_schema(), indent=1)
    return {
        bundle.ROOT / "docs" / "config.md": "\n".join(lines),
        bundle.ROOT / "workflow" / "schemas" / "config.schema.json": f"{schema}\n",
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        write_text(path, text)
