"""Pydantic's findings, in the words of a config file."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from firstrate.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)
_UNION_BRANCHES = ("constrained-int", "literal[", "[key]")
_REWORDED = {
    "missing": "this key is required.",
    "union_tag_not_found": "needs the key 'protocol': arrivals, interview, given_n or content.",
    "union_tag_invalid": "its protocol must be arrivals, interview, given_n or content, or your "
    "own as module.function.",
    "string_pattern_mismatch": "{input!r} is not a valid name: use letters, digits and _.",
}


def validate(model: type[Settings], data: Any, **context: Any) -> Settings:
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        problems: dict[str, list[str]] = {}
        for problem in error.errors():
            problems.setdefault(_place(problem["loc"]), []).append(_explain(problem))
        lines = [f"{place}{' Or: '.join(reasons)}" for place, reasons in problems.items()]
        raise InputError("\n".join(lines)) from None


def _place(location: tuple[int | str, ...]) -> str:
    parts = [str(part) for part in location if not str(part).startswith(_UNION_BRANCHES)]
    if parts[:1] == ["studies"]:
        del parts[2:3]  # Pydantic inserts the protocol here.
    return f"{'.'.join(parts)}: " if parts else ""


def _explain(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["loc"][-1:] == ("class",) and problem["type"] != "missing":
        return f"write module.Class, as in my_file.MyMethod, not {problem['input']!r}."
    if problem["type"] in _REWORDED:
        return _REWORDED[problem["type"]].format(input=problem["input"])
    found = "" if isinstance(problem["input"], dict | list) else f", not {problem['input']!r}"
    return f"{problem['msg']}{found}."
