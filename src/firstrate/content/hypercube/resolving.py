"""Resolving sets: items whose distances identify any vertex of the hypercube."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firstrate.arrays import Integers
from firstrate.content.hypercube.inputs import as_bits
from firstrate.content.hypercube.problem import Bits
from firstrate.content.hypercube.span import signed
from firstrate.content.hypercube.witness import Verdict, examine, spanning_items, twins
from firstrate.seeds import generator

NODES = 5_000
MOST_TO_ENUMERATE = 10
"""Up to this many attributes, every possible witness is listed in advance."""
SWAPS = 3_000
MOST_WITNESSES_NAMED = 10


class ResolvingSet(NamedTuple):
    items: Integers
    """Rows of the catalogue. They tell apart all vertices that the whole catalogue does."""
    verdict: Verdict
    """Whether that is all vertices."""
    inseparable: list[list[int]]
    """With "no": sets of attributes on which opinions can change without changing any distance."""


def resolves(rows: ArrayLike, nodes: int = NODES) -> Verdict:
    """Whether these items (a 0/1 matrix, a row each) resolve the hypercube.

    The answer is "unknown" when SCIP has not decided within `nodes` branch-and-bound nodes.

    >>> resolves([[0, 0], [0, 1]]), resolves([[0, 0], [1, 1]])
    ('yes', 'no')
    """
    return examine(rows, nodes).verdict


def resolving_set(
    catalogue: ArrayLike, seed: int = 0, checks: int = 60, nodes: int = NODES
) -> ResolvingSet:
    """A small resolving set among the rows of a 0/1 matrix, or the attributes that prevent one.

    It starts from a spanning set and tries for one item fewer at a time, with at most `checks`
    calls of `resolves`. The result is proved to resolve, but not to be the smallest.

    >>> resolving_set([[1, 1, 0], [0, 0, 1], [0, 0, 0]]).inseparable
    [[0, 1]]
    """
    items = as_bits(catalogue)
    chosen = spanning_items(items, seed)
    verdict = examine(items[chosen], nodes).verdict
    if verdict == "yes":
        chosen = _shrink(items, chosen, generator(seed, "resolving set"), checks, nodes)
    inseparable = _inseparable(items[chosen], nodes) if verdict == "no" else []
    return ResolvingSet(chosen, verdict, inseparable)


def _inseparable(items: Bits, nodes: int) -> list[list[int]]:
    """All classes of twins, then further witnesses among the attributes that remain."""
    found = twins(items)
    kept = np.setdiff1d(np.arange(items.shape[1]), [j for same in found for j in same[1:]])
    # With far more attributes than independent items, a witness spans most of them and says little.
    wanted = MOST_WITNESSES_NAMED if len(kept) <= 2 * len(items) else int(not found)
    for _ in range(wanted):
        witness = examine(items[:, kept], nodes).witness
        if witness is None:
            break
        found.append(kept[witness != 0].tolist())
        kept = kept[kept != found[-1][-1]]
    return found


def _shrink(
    items: Bits, best: Integers, random: np.random.Generator, checks: int, nodes: int
) -> Integers:
    """Look for fewer items that refute all known witnesses. Each failed check yields another."""
    candidates = np.unique(items, axis=0, return_index=True)[1]
    rows = signed(items[candidates]).astype(np.float32)
    refutes = _all_witnesses(items.shape[1]) @ rows.T != 0
    trial = np.array([np.argmax((items[candidates] == items[i]).all(axis=1)) for i in best[:-1]])
    for _ in range(checks):
        if len(trial) == 0 or not _cover(refutes, trial, random):
            break
        verdict, witness = examine(items[candidates[trial]], nodes)
        if verdict == "yes":
            best, trial = candidates[trial], trial[:-1]
        elif witness is not None:
            refutes = np.vstack([refutes, rows @ witness != 0])
        else:
            break
    return best


def _all_witnesses(width: int) -> NDArray[np.float32]:
    """Each non-zero z up to its sign, or none if they are too many."""
    if width > MOST_TO_ENUMERATE:
        return np.zeros((0, width), np.float32)
    every = np.array(list(product((-1, 0, 1), repeat=width)), np.float32)
    return every[: len(every) // 2]


def _cover(refutes: NDArray[np.bool_], trial: Integers, random: np.random.Generator) -> bool:
    """Swap items of `trial` until they refute every witness. `refutes` is witnesses x items."""
    times = refutes[:, trial].sum(axis=1)
    for _ in range(SWAPS):
        if times.all():
            return True
        slot = random.integers(len(trial))
        times -= refutes[:, trial[slot]]
        # Noise above 1 sometimes takes the second best, which leads out of local optima.
        gains = refutes[times == 0].sum(axis=0) + 1.5 * random.random(refutes.shape[1])
        trial[slot] = gains.argmax()
        times += refutes[:, trial[slot]]
    return bool(times.all())
