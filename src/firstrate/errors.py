"""The error that users see as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can fix. The message names the file, the place and the fix."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest valid word, or else all of them."""
    valid = sorted(choices)
    by_case = {choice.lower(): choice for choice in valid}
    nearest = [by_case[match] for match in get_close_matches(word.lower(), by_case, n=1)]
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(valid)}."
