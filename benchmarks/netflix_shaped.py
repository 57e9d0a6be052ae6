"""Seeded ratings with the shape of the Netflix Prize data. For timing only, never for accuracy.

    python -m benchmarks.netflix_shaped ratings.parquet    # or ratings.csv

The default has the size of the HOPE paper's data. Users are long-tailed, the top film is rated by
about half of them, and the median film by under a thousand.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from scipy.special import ndtri

from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data, Ratings
from firstrate.core.log import Log
from firstrate.files import atomic
from firstrate.scale import Scale
from firstrate.seeds import generator

RATINGS, USERS, ITEMS = 48_715_350, 478_458, 8_362
TOP_FILM_SHARE = 0.48
USERS_AT_ONCE = 8_192
TASTES = 4
ACTIVITY_CLASSES = 400


def users_for(ratings):
    return max(round(USERS * ratings / RATINGS), 1)


def _rates(ratings, items):
    """How keen each class of users is, and how well known each film, from best known down.

    A user rates a film with the chance 1 - exp(-keenness * fame). Both are fitted so that users'
    and films' expected counts follow log-normal laws.
    """

    def long_tail(count, deviation, mean, cap):
        raw = np.exp(deviation * ndtri(1 - (np.arange(count) + 0.5) / count))
        for _ in range(100):
            capped = cap * np.tanh(raw / cap)
            raw *= mean / capped.mean()
        return capped

    density = min(ratings / users_for(ratings) / items, TOP_FILM_SHARE / 2)
    film_shares = long_tail(items, 2.05, density, TOP_FILM_SHARE)
    user_shares = long_tail(ACTIVITY_CLASSES, 1.2, density, 0.9)
    keenness, fame = user_shares / density, film_shares.copy()
    for _ in range(30):
        fame *= film_shares / -np.expm1(-np.outer(keenness, fame)).mean(0)
        keenness *= user_shares / -np.expm1(-np.outer(keenness, fame)).mean(1)
    return keenness, fame


def generate(ratings, items, seed):
    """Yield (user, item, rating) arrays, sorted by user and item, about `ratings` in all."""
    random = generator(seed, "netflix-shaped")
    keenness, fame = _rates(ratings, items)
    chances = -np.expm1(-np.outer(keenness, random.permutation(fame))).astype(np.float32)
    quality = random.normal(3.6, 0.45, items).astype(np.float32)
    genres = random.normal(0, 0.5, (TASTES, items)).astype(np.float32)
    users = users_for(ratings)
    for first in range(0, users, USERS_AT_ONCE):
        count = min(USERS_AT_ONCE, users - first)
        classes = random.integers(ACTIVITY_CLASSES, size=count)
        rated = np.concatenate(
            [
                row * items + np.flatnonzero(random.random(items, np.float32) < chances[kind])
                for row, kind in enumerate(classes)
            ]
        )
        user, item = np.divmod(rated, items)
        stars = quality[item] + random.normal(0, 0.45, count)[user]
        stars += random.normal(0, 0.75, len(user))
        for genre in genres:
            stars += random.normal(0, 0.5, count)[user] * genre[item]
        stars = np.rint(stars).clip(1, 5).astype(np.float32)
        yield (first + user).astype(np.int32), item.astype(np.int32), stars


def _write(path, names, parts):
    schema = pa.schema(zip(names, (pa.int32(), pa.int32(), pa.float32()), strict=True))
    writer = pq.ParquetWriter if path.suffix == ".parquet" else pyarrow.csv.CSVWriter
    with atomic(path) as scratch, writer(scratch, schema) as file:
        for part in parts:
            file.write_table(pa.table(part, schema=schema))


def made_up_data(ratings, items, seed):
    """The same ratings as a data set, which saves a benchmark the reading of a file."""
    columns = zip(*generate(ratings, items, seed), strict=True)
    kinds = np.int32, np.int32, np.float32
    rows = Ratings(
        *(np.concatenate(it, dtype=kind) for it, kind in zip(columns, kinds, strict=True))
    )
    users, films = (
        np.array([f"{row:09}" for row in range(count)], object)
        for count in (users_for(ratings), items)
    )
    log, _ = Log.of_rows(*rows, None, len(users))
    return Data(pa.table({"user": users}), Catalogue.of(films, films, Scale(1, 5, 1)), log)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="a .csv or .parquet file to write")
    parser.add_argument("--ratings", type=int, default=RATINGS)
    parser.add_argument("--items", type=int, default=ITEMS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.file.suffix not in (".csv", ".parquet"):
        parser.error("the file's name must end in .csv or .parquet")
    parts = generate(options.ratings, options.items, options.seed)
    _write(options.file, ("user", "item", "rating"), parts)


if __name__ == "__main__":
    main()
