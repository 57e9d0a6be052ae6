"""Items whose title, text or given vector is like that of the shown ones."""

from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from firstrate.arrays import Floats32
from firstrate.collaborative.baselines.feedback import FAINT
from firstrate.collaborative.live.sequences import latest_items
from firstrate.collaborative.live.trend import visitors_list
from firstrate.collaborative.parameters import checked_number
from firstrate.collaborative.sharing import shared
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import InputError


class SimilarText(Recommender):
    """The mean cosine with the shown items, times an item's number of users to the `popularity`.

    An item's texts make one TF-IDF vector. That and each vector column count alike. The last shown
    item has weight 1, and each earlier one `memory` times that of the next. Of a profile that has
    likes, only those count.
    """

    KIND = "similar text"
    STATE: ClassVar = {
        "memory": "memory",
        "relevant": "relevant_",
        "words": "words_",
        "vectors": "vectors_",
        "boosts": "boosts_",
        "fallback": "fallback_",
    }
    relates_items_by_attributes = True

    def __init__(self, popularity: float = 0.5, memory: float = 1) -> None:
        self.popularity = checked_number("popularity", popularity, 0, 10)
        self.memory = checked_number("memory", memory, 0, 1)

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        return {
            "popularity": {"min": 0.0, "max": 2.0, "limits": [0.0, 10.0]},
            "memory": {"min": 0.0, "max": 1.0, "natural": "both"},
        }

    def fit(self, training: Training) -> Self:
        table = training.data.catalogue.table
        self.words_, self.vectors_ = shared((training, "texts"), lambda: _described(table))
        if not (self.words_.nnz or self.vectors_.size):
            raise InputError(
                "similar_text needs items' titles, texts or vectors, and this data set has none. "
                "Give it an `items` file or `columns: {title: NAME}`, or leave the method out."
            )
        self.boosts_ = ((1.0 + training.item_counts) ** self.popularity).astype(np.float32)
        self.relevant_, self.fallback_ = training.relevant, visitors_list(training)
        return self

    def score_many(self, profiles: Profiles) -> Floats32:
        is_liked, owners = profiles.ratings >= self.relevant_, profiles.rated.owners
        has_likes = np.bincount(owners, is_liked, len(profiles)) > 0
        used = profiles.keeping(is_liked | ~has_likes[owners])
        start, items, weights = latest_items(used.shown, self.memory, len(used.ratings))
        shown = ItemSets(start, items).matrix(len(self.boosts_), weights.astype(np.float32))
        cosines = (shown @ self.words_ @ self._by_word).toarray()
        if self.vectors_.size:  # Row by row, since BLAS would round each batch in its own way.
            cosines += [self.vectors_ @ wish for wish in shown @ self.vectors_]
        scores = cosines * self.boosts_ + FAINT * self.fallback_
        scores[~cosines.any(axis=1)] = self.fallback_
        return scores

    @cached_property
    def _by_word(self) -> sparse.csr_array:
        return self.words_.T.tocsr()


class _Descriptions(NamedTuple):
    words: sparse.csr_array
    vectors: Floats32

    @property
    def nbytes(self) -> int:
        return 2 * self.words.data.nbytes + self.vectors.nbytes


def _described(table: pa.Table) -> _Descriptions:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    # An item without a title has its id in that place.
    texts = [pc.if_else(pc.equal(table["title"], table["item"]), None, table["title"])]
    vectors = [np.empty((len(table), 0), np.float32)]
    for column in table.drop_columns(["item", "title"]).columns:
        if pa.types.is_string(column.type):
            texts.append(column)
        elif pa.types.is_string(column.type.value_type):
            texts.append(pc.binary_join(column, " "))
        elif len(lengths := pc.list_value_length(column).drop_null().unique()) == 1:
            given = np.zeros((len(table), lengths[0].as_py()), np.float32)
            values = pc.list_flatten(column).to_numpy()
            given[np.asarray(column.is_valid())] = values.reshape(-1, given.shape[1])
            vectors.append(normalize(given))
    documents = pc.binary_join_element_wise(*texts, " ", null_handling="replace").to_pylist()
    words = sparse.csr_array((len(table), 1), dtype=np.float32)
    with suppress(ValueError):  # It finds no word at all.
        found = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(documents)
        words = sparse.csr_array(found)
    return _Descriptions(words, np.hstack(vectors))
