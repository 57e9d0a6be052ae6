"""How alike items' titles are. It needs no vocabulary, so a new item's title counts at once."""

import re
from functools import cached_property
from typing import Any, ClassVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Floats32, Texts, with_room
from firstrate.collaborative.item_sums import EMPTY, add_to, amount_of, sums_for
from firstrate.collaborative.live.personal_trend import Sources
from firstrate.core.catalogue import Catalogue
from firstrate.core.storable import Storable
from firstrate.jit import kernel

BUCKETS = 1 << 15
WORDS_A_TITLE = 10
NO_WORD = 0


class TitleWords(Storable):
    """Cosines between titles' words, of which a rare one counts for more."""

    KIND = "newcomer titles"
    STATE: ClassVar = {"weights": "weights"}

    def __init__(self, ids: Texts, titles: Texts) -> None:
        self.words, self.width = _words(ids, titles), len(ids)
        titles_with = np.bincount(self.words.ravel(), minlength=BUCKETS)
        self.weights = np.log((len(ids) + 1) / (titles_with + 1)).astype(np.float16)
        self.weights[NO_WORD] = 0

    def add(self, ids: Texts, titles: Texts) -> None:
        self.words = with_room(self.words, self.width + len(ids))
        self.words[self.width : self.width + len(ids)] = _words(ids, titles)
        self.width += len(ids)

    def match(self, sources: Sources, candidates: Columns) -> Floats32:
        """2 x users x candidates: the cosine with the profile's titles, and its largest term."""
        return _match(self.words, self._squares, sources, candidates)

    @cached_property
    def _squares(self) -> Floats32:
        return self.weights.astype(np.float32) ** 2

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.words, self.width = _words(catalogue.items, catalogue.titles), len(catalogue.items)


def _words(ids: Texts, titles: Texts) -> NDArray[np.uint16]:
    """Items x words. An item without a title has its id in that place, and so no words."""
    words = np.zeros((len(ids), WORDS_A_TITLE), np.uint16)
    for item in np.flatnonzero(ids != titles):
        found = (crc32(word.encode()) for word in re.findall(r"\w\w+", titles[item].casefold()))
        buckets = list(dict.fromkeys(1 + code % (BUCKETS - 1) for code in found))[:WORDS_A_TITLE]
        words[item, : len(buckets)] = buckets
    return words


@kernel(nogil=True)
def _length(words: NDArray[np.uint16], squares: Floats32, item: int) -> float:
    total = 1e-9
    for place in range(WORDS_A_TITLE):
        total += squares[words[item, place]]
    return np.sqrt(total)


@kernel(nogil=True)
def _match(
    words: NDArray[np.uint16], squares: Floats32, sources: Sources, candidates: Columns
) -> Floats32:
    matches = np.zeros((2, *candidates.shape), np.float32)
    for user in range(len(candidates)):
        first, end = sources.start[user], sources.start[user + 1]
        wishes, filled, weights = sums_for((end - first) * WORDS_A_TITLE), 0, 0.0
        for at in range(first, end):
            item, weights = sources.rows[at], weights + sources.weights[at]
            weight = sources.weights[at] / _length(words, squares, item)
            for word in words[item]:
                if word != NO_WORD:
                    filled = add_to(wishes, filled, word, weight)
        for place in range(candidates.shape[1] if filled else 0):
            item, total, most = candidates[user, place], 0.0, 0.0
            for at in range(WORDS_A_TITLE if item != EMPTY else 0):
                word = words[item, at]
                wish = amount_of(wishes, word)
                total, most = total + squares[word] * wish, max(most, squares[word] * wish)
            if total:
                length = _length(words, squares, item) * np.sqrt(weights)
                matches[0, user, place], matches[1, user, place] = total / length, most / length
    return matches
