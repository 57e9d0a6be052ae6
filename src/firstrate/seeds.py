"""Randomness that follows from the config's seed and from names, never from order or time."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]


def _digest(*parts: object) -> bytes:
    return blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).digest()


def derive_seed(seed: int, *names: object) -> int:
    """A 31-bit seed, which every library accepts."""
    return int.from_bytes(_digest(seed, *names), "little") >> 33


def generator(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(_digest(seed, *names), "little"))


def name_keys(seed: int, purpose: str, names: Iterable[object]) -> Keys:
    """One uniform 64-bit key a name. Sorting by key is a shuffle that ignores the input's order."""
    return np.frombuffer(b"".join(_digest(seed, purpose, name) for name in names), "<u8").copy()


def pair_keys(first: Keys, second: Keys | np.uint64) -> Keys:
    """Uniform keys for pairs of keys, such as (user, item), by SplitMix64's finaliser."""
    keys = first ^ second
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    return keys ^ (keys >> np.uint64(31))
