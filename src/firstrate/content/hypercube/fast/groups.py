"""Attributes that agree on every rated item are interchangeable, so only their counts matter."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats, Integers
from firstrate.content.hypercube.problem import Bits, Problem, Vertex
from firstrate.jit import kernel
from firstrate.seeds import Keys

DISLIKE, LIKE, NEITHER = 0, 1, 2
COORDINATES = np.array([-1, 1, 0], np.int8)


class Groups(NamedTuple):
    """A problem over groups. Its answer, `counts`, is opinions (as above) x groups."""

    patterns: Floats
    """Items x groups."""
    sizes: Integers
    targets: Floats
    members: Integers
    """The attributes, group by group."""

    def distances(self, counts: Integers) -> Floats:
        return self.patterns @ (counts[DISLIKE] - counts[LIKE]).astype(float) + counts[LIKE].sum()

    def vertex(self, counts: Integers) -> Vertex:
        vertex = np.empty(len(self.members), np.int8)
        vertex[self.members] = np.tile(COORDINATES, len(self.sizes)).repeat(counts.T.ravel())
        return vertex


def merge(problem: Problem, seed: int) -> Groups:
    """Items and groups come in the order of seeded hashes of their contents, not as given."""
    items = problem.items
    item_keys, attribute_keys, lots = _keys(items, problem.targets.view(np.uint64), seed)
    rows = np.argsort(item_keys, kind="stable")
    shuffled = np.argsort(lots)
    members = shuffled[np.argsort(attribute_keys[shuffled], kind="stable")]
    columns = items[rows].T[members]
    is_first = np.ones(len(members) + 1, bool)
    (columns[1:] != columns[:-1]).any(axis=1, out=is_first[1:-1])
    starts = np.flatnonzero(is_first)
    patterns = columns[starts[:-1]].T.astype(float, order="C")
    return Groups(patterns, starts[1:] - starts[:-1], problem.targets[rows], members)


@kernel()
def scramble(key: np.uint64) -> np.uint64:
    """A cheap bijection of 64-bit keys. Applied again and again, it is a random stream."""
    key = (key ^ (key >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93) + np.uint64(1)
    return (key ^ (key >> np.uint64(29))) * np.uint64(0xD6E8FEB86659FD93)


@kernel()
def _keys(items: Bits, target_bits: Keys, seed: int) -> tuple[Keys, Keys, Keys]:
    """Hashes of the items and the attributes by colour refinement, and a lot for each attribute."""
    height, width = items.shape
    salt = scramble(np.uint64(seed))
    item_keys, attribute_keys = np.zeros(height, np.uint64), np.zeros(width, np.uint64)
    lots = np.empty(width, np.uint64)
    for _ in range(3):
        for j in range(width):
            lots[j] = scramble(attribute_keys[j] + salt)
        for i in range(height):
            key = scramble(target_bits[i] + item_keys[i])
            for j in range(width):
                key += lots[j] * items[i, j]
            item_keys[i] = key = scramble(key + salt)
            for j in range(width):
                attribute_keys[j] += key * items[i, j]
    for j in range(width):
        lots[j] = scramble(scramble(salt + np.uint64(j)))
    return item_keys, attribute_keys, lots
