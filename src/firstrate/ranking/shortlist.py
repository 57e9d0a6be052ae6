"""Choosing the best few: by grade, then by the lowest tie key."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.jit import kernel


class Shortlist(NamedTuple):
    """A heap of the best entries so far, with the worst of them first."""

    grades: NDArray[np.float64]
    ties: NDArray[np.uint64]
    entries: NDArray[np.int64]
    scores: NDArray[np.float64]
    """What each entry carries. It plays no part in the order."""


@kernel()
def beats(grade_a: float, tie_a: np.uint64, grade_b: float, tie_b: np.uint64) -> bool:
    return (grade_a > grade_b) | ((grade_a == grade_b) & (tie_a < tie_b))  # type: ignore[return-value]


@kernel()
def shortlist(length: int, floor: float, floor_tie: np.uint64) -> Shortlist:
    """Room for `length` entries, which must beat the grade `floor` with the key `floor_tie`."""
    grades, ties = np.full(length, floor), np.full(length, floor_tie, np.uint64)
    return Shortlist(grades, ties, np.full(length, -1), np.full(length, floor))


@kernel()
def replace_worst(
    heap: Shortlist, length: int, grade: float, tie: np.uint64, entry: int, score: float
) -> None:
    grades, ties, entries, scores = heap
    at, child = 0, 1
    while child < length:
        if child + 1 < length and beats(
            grades[child], ties[child], grades[child + 1], ties[child + 1]
        ):
            child += 1
        if not beats(grade, tie, grades[child], ties[child]):
            break
        grades[at], ties[at] = grades[child], ties[child]
        entries[at], scores[at] = entries[child], scores[child]
        at, child = child, 2 * child + 1
    grades[at], ties[at], entries[at], scores[at] = grade, tie, entry, score


@kernel()
def drain(heap: Shortlist) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The entries and their scores, best first."""
    entries, scores = np.empty_like(heap.entries), np.empty_like(heap.scores)
    found = 0
    for last in range(len(entries) - 1, -1, -1):
        entries[last], scores[last] = heap.entries[0], heap.scores[0]
        found += entries[last] >= 0
        replace_worst(
            heap, last, heap.grades[last], heap.ties[last], heap.entries[last], heap.scores[last]
        )
    return entries[:found], scores[:found]
