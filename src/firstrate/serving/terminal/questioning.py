"""The questions of `firstrate ask`."""

import math
from typing import Any

from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.terminal.output import show_lines
from firstrate.serving.terminal.ratings_file import RatingsFile
from firstrate.serving.text import printable

SKIP = ("", "s", "skip", "?", "-")
NOT_SEEN = ("n", "no")
QUIT = ("q", "quit", "exit", "done", "stop")


def question(catalogue: ServedCatalogue, strategy: Any, file: RatingsFile, count: int) -> None:
    """Ask until the user has given `count` more ratings, stops, or no question is left."""
    scale = catalogue.scale
    wanted = "y or n" if catalogue.is_events else f"a number from {scale.min:g} to {scale.max:g}"
    before = sum(not math.isnan(rating) for rating in file.answers.values())
    resumed = [f"Going on from {file.path}. Answers so far: {before}."] if before else []
    task = "Would you choose it?" if catalogue.is_events else "Rate each item."
    keys = "Press Enter if you don't know it, or q to finish early."
    show_lines([*resumed, f"{task} Type {wanted}.", keys, ""])
    done = 0
    while done < count:
        [profile] = catalogue.for_methods(file.person)
        if not len(rows := strategy.ask(profile, 1)):
            return
        prompt = f"[{done + 1}/{count}] {printable(catalogue.titles[rows[0]])}: "
        try:
            rating = _reply(prompt, wanted, file, catalogue.is_events)
        except EOFError:
            return
        file.add(int(rows[0]), rating)
        done += not math.isnan(rating)


def _reply(prompt: str, wanted: str, file: RatingsFile, is_events: bool) -> float:
    """A rating, or NaN for an unknown item. Quitting is the end of the input."""
    unknown = SKIP if is_events else SKIP + NOT_SEEN
    while (reply := input(prompt).strip().lower()) not in unknown:
        if reply in QUIT:
            raise EOFError
        try:
            return file.matcher.rating(reply)
        except ValueError:
            print(f"Type {wanted}, Enter to skip, or q to finish.")
    return math.nan
