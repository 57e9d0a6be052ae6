"""The errors and warnings that users see as one message, without a traceback."""

import inspect
import warnings
from collections.abc import Iterable
from difflib import get_close_matches

NEURAL_EXTRA = 'It comes with the extra firstrate[neural]: in a clone, `pip install ".[neural]"`.'


class InputError(ValueError):
    """Something that the user can fix. The message names the file, the place and the fix."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest valid word, or else all of them."""
    valid = sorted(choices)
    by_case = {choice.lower(): choice for choice in valid}
    nearest = [by_case[match] for match in get_close_matches(word.lower(), by_case, n=1)]
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(valid)}."


def warn(text: str) -> None:
    """A warning that points at the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("firstrate."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, stacklevel=level)
