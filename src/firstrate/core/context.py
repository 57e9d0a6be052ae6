"""What is known of users on arrival, such as their country."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from firstrate.arrays import Integers, Texts
from firstrate.seeds import Keys, name_keys, pair_keys

NO_SEGMENT = 0

CONTEXT_PREFIX = "context."
"""What the columns of the users' context start with, in a split and in `users.parquet`."""


class Context(NamedTuple):
    """The context of many users. A *segment* is the users who share a value, or all values."""

    names: tuple[str, ...]
    values: Texts
    """Users x names. None is a missing value."""
    segments: Keys
    """Users x keys: one for each name and, if there are several, one for all of them together."""

    @classmethod
    def of_table(cls, table: pa.Table) -> "Context | None":
        """From a table with a column for each name. Without columns there is no context."""
        columns = {}
        for name in table.column_names:
            coded = table[name].combine_chunks().dictionary_encode(null_encoding="encode")
            columns[name] = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        return cls.of_codes(columns)

    @classmethod
    def of_mappings(cls, people: Sequence[Mapping[str, str | None]]) -> "Context | None":
        names = dict.fromkeys(name for person in people for name in person)
        everyone = np.arange(len(people))
        return cls.of_codes(
            {name: ([person.get(name) for person in people], everyone) for name in names}
        )

    @classmethod
    def of_codes(
        cls, columns: Mapping[str, tuple[Sequence[str | None], np.ndarray]]
    ) -> "Context | None":
        """For each name, some values and each user's place among them."""
        if not columns:
            return None
        values = [np.array(texts, object)[codes] for texts, codes in columns.values()]
        keys = [_keys(name, texts)[codes] for name, (texts, codes) in columns.items()]
        if len(keys) > 1:
            together = pair_keys(np.sum(keys, axis=0), np.uint64(len(keys)))
            keys.append(together * np.all(keys, axis=0))
        return cls(tuple(columns), np.stack(values, axis=1), np.stack(keys, axis=1))

    def take(self, users: slice | Integers) -> "Context":
        return Context(self.names, self.values[users], self.segments[users])

    def of_user(self, user: int) -> dict[str, str | None]:
        return dict(zip(self.names, self.values[user], strict=True))


def _keys(name: str, texts: Sequence[str | None]) -> Keys:
    keys = name_keys(0, name, (text and text.casefold() for text in texts))
    keys[[text is None for text in texts]] = NO_SEGMENT
    return keys
