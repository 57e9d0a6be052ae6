"""The questions of `firstrate ask`."""

from collections.abc import Iterator

import numpy as np

from firstrate.content.asking import Questions
from firstrate.datasets.tabular.cells import number
from firstrate.scale import Scale
from firstrate.seeds import name_keys
from firstrate.serving.answers import Answers
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.output import show_lines
from firstrate.serving.text import printable

# A question about an unseen item is wasted, so strategies choose among the most rated.
POOL = 100
# A strategy is told of at most this many other ratings. More would only slow the start.
REMEMBERED = 400
UNSEEN = ("", "s", "skip", "n", "no", "?", "-")
QUIT = ("q", "quit", "exit", "done", "stop")


def questions(catalogue: Catalogue, answers: Answers, strategy: str, seed: int) -> Iterator[int]:
    """Rows to ask about. Each must be added to `answers` before the next is taken."""
    known = catalogue.most_rated()
    for start in range(0, len(known), POOL):
        pool = known[start : start + POOL]
        if strategy == "random":
            pool = pool[np.argsort(name_keys(seed, "ask", (catalogue.items[row] for row in pool)))]
        rated = np.setdiff1d(answers.profile.items, pool)[:REMEMBERED]
        rows = np.concatenate([pool, rated])
        counts, prior = catalogue.prior.counts[rows], catalogue.prior.rows(rows)
        chooser = Questions(strategy, catalogue.attributes[rows], counts, prior)
        for place, row in enumerate(rows.tolist()):
            if row in answers.ratings:
                chooser.answer(place)
            elif row in answers.unseen:
                chooser.skip(place)
        while (best := chooser.next()) is not None:
            yield int(rows[best])
            (chooser.answer if rows[best] in answers.ratings else chooser.skip)(best)


def interview(catalogue: Catalogue, answers: Answers, strategy: str, count: int, seed: int) -> None:
    """Ask until the user has rated `count` more items, stops, or has seen every title."""
    scale, before = catalogue.scale, len(answers.ratings)
    resumed = [f"Going on from {answers.path}. Ratings so far: {before}."] if before else []
    task = f"Rate each from {scale.min:g} to {scale.max:g}."
    show_lines([*resumed, task, "Press Enter if you haven't seen it, or q to finish early.", ""])
    for row in questions(catalogue, answers, strategy, seed):
        done = len(answers.ratings) - before
        if done == count:
            return
        try:
            rating = _rating(f"[{done + 1}/{count}] {printable(catalogue.titles[row])}: ", scale)
        except EOFError:
            return
        answers.add(row, rating)


def _rating(prompt: str, scale: Scale) -> float | None:
    """A rating, or None for an unseen item. Quitting is the end of the input."""
    while (reply := input(prompt).strip().lower()) not in UNSEEN:
        if reply in QUIT:
            raise EOFError
        rating = number(reply)
        if rating is not None and scale.min <= rating <= scale.max:
            return rating
        print(f"Type a number from {scale.min:g} to {scale.max:g}, Enter to skip, or q to finish.")
    return None
