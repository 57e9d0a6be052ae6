"""Seeded files of full size in the real layouts, for measuring time and memory.

    python -m benchmarks.full_size_files FOLDER [NAME ...] [--share 0.1] [--seed 0]

Ratings are random, with long tails of users and items, so no result on them means anything.
The counts are round, so that no file is taken for a real release.
"""

import argparse
import gzip
import io
import json
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.datasets.features.restaurant_attributes import CUISINES
from firstrate.files import atomic
from firstrate.seeds import generator

ROWS = 1_000_000
GENRES = ["Action", "Comedy", "Crime", "Drama", "Horror", "Romance", "Sci-Fi", "Thriller", "War"]
STAR_SHARES = [0.05, 0.10, 0.28, 0.34, 0.23]


def csv_bytes(*columns) -> bytes:
    sink = io.BytesIO()
    table = pa.table(list(columns), names=[str(index) for index in range(len(columns))])
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(table, sink, options)
    return sink.getvalue()


def long_tail(rng, count: int, total: int, most: int, spread: float) -> np.ndarray:
    """`count` sizes between 1 and `most` that add up to about `total`."""
    weights = rng.lognormal(0, spread, count)
    for _ in range(20):
        weights = np.minimum(weights * total / weights.sum(), most)
    return np.maximum(weights.round(), 1).astype(np.int64)


def distinct_draws(rng, sizes: np.ndarray, population: int, skew: float):
    """For each owner, its size in distinct members, low numbers being the likeliest."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    rank = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
    size = sizes[owner]
    quantile = (rank + rng.random(len(owner))) / size
    # Adding the rank to a rising sequence makes it rise strictly.
    return owner, rank + (quantile**skew * (population - size)).astype(np.int64)


def owner_blocks(sizes: np.ndarray) -> Iterator[np.ndarray]:
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // ROWS)) + 1
    yield from np.split(np.arange(len(sizes)), cuts)


def stars(rng, count: int) -> np.ndarray:
    return rng.choice(np.arange(1, 6), count, p=STAR_SHARES)


def movielens_ratings(rng, share: float, item_ids: np.ndarray) -> Iterator[bytes]:
    yield b"userId,movieId,rating,timestamp\n"
    sizes = long_tail(rng, int(162_000 * share), int(25e6 * share), 20_000, 1.2)
    spelled = pa.array([f"{half / 2:.1f}" for half in range(11)])
    for users in owner_blocks(sizes):
        owner, item = distinct_draws(rng, sizes[users], len(item_ids), skew=12)
        halves = 2 * stars(rng, len(item)) - (rng.random(len(item)) < 0.3)
        times = rng.integers(790_000_000, 1_574_000_000, len(item))
        yield csv_bytes(users[owner] + 1, item_ids[item], spelled.take(halves), times)


def genome_scores(rng, item_ids: np.ndarray) -> Iterator[bytes]:
    yield b"movieId,tagId,relevance\n"
    for items in np.array_split(item_ids, 16):
        relevance = (rng.beta(0.6, 4.2, len(items) * 1128) * 4000).round() * 0.00025
        yield csv_bytes(items.repeat(1128), np.tile(np.arange(1, 1129), len(items)), relevance)


def movies(rng, item_ids: np.ndarray) -> Iterator[bytes]:
    yield b"movieId,title,genres\n"
    for item in item_ids:
        genres = "|".join(rng.choice(GENRES, rng.integers(1, 4), replace=False))
        yield f'{item},"Film {item}, The ({rng.integers(1920, 2020)})",{genres}\n'.encode()


def write_zip(path: Path, files: dict[str, Iterable[bytes]], level: int = 1) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(chunks)


def film_ids(rng) -> np.ndarray:
    return np.sort(rng.choice(209_000, 59_000, replace=False)) + 1


def ml_25m(path: Path, rng, share: float) -> None:
    ids = film_ids(rng)
    tags = "tagId,tag\n" + "".join(f"{tag},tag {tag}\n" for tag in range(1, 1129))
    files = {
        "ratings.csv": movielens_ratings(rng, share, ids),
        "movies.csv": movies(rng, ids),
        "genome-tags.csv": [tags.encode()],
        "genome-scores.csv": genome_scores(rng, ids[: int(13_816 * share)]),
    }
    write_zip(path, {f"ml-25m/{name}": chunks for name, chunks in files.items()})


def ratings_25m(path: Path, rng, share: float) -> None:
    with path.open("wb") as file:
        file.writelines(movielens_ratings(rng, share, film_ids(rng)))


def netflix_blocks(rng, share: float, films: int, total: float):
    """Blocks of films: each rating's film, user, stars and day."""
    user_ids = rng.choice(2_649_429, 480_000, replace=False) + 1
    sizes = long_tail(rng, max(4, int(films * share)), int(total * share), 230_000, 1.9)
    for block in owner_blocks(sizes):
        owner, user = distinct_draws(rng, sizes[block], len(user_ids), skew=3)
        days = rng.integers(10_900, 13_149, len(user), dtype=np.int32)
        yield block[owner] + 1, user_ids[user], stars(rng, len(user)), pa.array(days, pa.date32())


def netflix_films(rng, share: float) -> Iterator[tuple[int, bytes]]:
    for films, *columns in netflix_blocks(rng, share, 17_770, 100.4e6):
        data = csv_bytes(*columns)
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
        start = 0
        for last in np.flatnonzero(np.diff(films, append=0)):
            yield int(films[last]), b"%d:\n%s" % (films[last], data[start : ends[last]])
            start = ends[last]


def netflix_titles() -> bytes:
    lines = (f"{film},{1920 + film % 86},Café, Film {film}\n" for film in range(1, 17_771))
    return "".join(lines).encode("latin-1")


def add_to_tar(archive: tarfile.TarFile, name: str, content: bytes | Path) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content) if isinstance(content, bytes) else content.stat().st_size
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        archive.addfile(entry, file)


def write_tar_gz(file, files: dict[str, bytes | Path]) -> None:
    with (
        gzip.GzipFile("", "wb", 1, file, mtime=0) as packed,
        tarfile.TarFile(fileobj=packed, mode="w", copybufsize=1 << 20) as archive,
    ):
        for name, content in files.items():
            add_to_tar(archive, name, content)


def netflix(path: Path, rng, share: float) -> None:
    inner = path.with_name(path.name + ".inner")
    with tarfile.open(inner, "w") as archive:
        for film, content in netflix_films(rng, share):
            add_to_tar(archive, f"training_set/mv_{film:07}.txt", content)
    with path.open("wb") as file:
        titles = netflix_titles()
        write_tar_gz(
            file, {"download/training_set.tar": inner, "download/movie_titles.txt": titles}
        )
    inner.unlink()


def netflix_kaggle(path: Path, rng, share: float) -> None:
    path.mkdir()
    (path / "movie_titles.csv").write_bytes(netflix_titles())
    for film, content in netflix_films(rng, share):
        with (path / f"combined_data_{min(film // 4500, 3) + 1}.txt").open("ab") as file:
            file.write(content)


def table_49m(path: Path, rng, share: float) -> None:
    with path.open("wb") as file:
        file.write(b"item,user,rating,date\n")
        for columns in netflix_blocks(rng, share, 8_362, 49e6):
            file.write(csv_bytes(*columns))


def yelp_ids(rng, count: int) -> pa.Array:
    letters = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
    drawn = rng.choice(np.frombuffer(letters, np.uint8), (count, 22))
    return pa.array(drawn.view("S22").ravel()).cast(pa.string())


def yelp_businesses(rng, ids: pa.Array) -> Iterator[bytes]:
    for row, business in enumerate(ids.to_pylist()):
        flags = rng.random(6) < 0.6
        kinds = [*rng.choice(CUISINES, 2), "Restaurants"] if row % 3 == 0 else ["Shopping"]
        attributes = {
            "RestaurantsPriceRange2": str(rng.integers(1, 5)),
            "WiFi": "u'free'" if flags[0] else "'no'",
            "BusinessParking": str({"lot": bool(flags[1]), "valet": None}),
            "RestaurantsTakeOut": str(flags[2]),
            "OutdoorSeating": str(flags[3]),
            "RestaurantsReservations": str(flags[4]),
        }
        record = {"business_id": business, "name": f"Café {row}", "categories": ", ".join(kinds)}
        yield json.dumps(record | {"attributes": attributes if flags[5] else None}).encode() + b"\n"


def yelp_reviews(rng, share: float, businesses: pa.Array) -> Iterator[bytes]:
    users, total = yelp_ids(rng, int(2_100_000 * share)), int(7e6 * share)
    words = ["the", "food", "was", "great", "but", "slow", "café", '"best"', "service.\n", "again"]
    texts = [" ".join(rng.choice(words, rng.integers(10, 190))) for _ in range(5_000)]
    escaped = pa.array([json.dumps(one, ensure_ascii=False) for one in texts])
    for start in range(0, total, 100_000):
        count = min(100_000, total - start)

        def drawn(ids: pa.Array, skew: float, count: int = count) -> pa.Array:
            return ids.take((rng.random(count) ** skew * len(ids)).astype(np.int64))

        times = pa.array(rng.integers(1_108_000_000, 1_642_000_000, count), pa.timestamp("s"))
        lines = pc.binary_join_element_wise(
            '{"review_id":"', yelp_ids(rng, count), '","user_id":"', drawn(users, 2),
            '","business_id":"', drawn(businesses, 3), '","stars":',
            pa.array(stars(rng, count)).cast(pa.string()), '.0,"useful":0,"funny":0,"cool":0,',
            '"text":', drawn(escaped, 1), ',"date":"', times.cast(pa.string()), '"}\n', "",
        )  # fmt: skip
        yield "".join(lines.to_pylist()).encode()


def yelp(path: Path, rng, share: float) -> None:
    businesses = yelp_ids(rng, max(30, int(150_000 * share)))
    reviews = path.with_name(path.name + ".inner")
    with reviews.open("wb") as file:
        file.writelines(yelp_reviews(rng, share, businesses))
    files = {
        "yelp_academic_dataset_business.json": b"".join(yelp_businesses(rng, businesses)),
        "yelp_academic_dataset_review.json": reviews,
    }
    with (
        zipfile.ZipFile(path, "w") as archive,
        archive.open("Yelp JSON/yelp_dataset.tar", "w", force_zip64=True) as file,
    ):
        write_tar_gz(file, files)
    reviews.unlink()


WRITERS = {
    "ratings-25m.csv": ratings_25m,
    "ml-25m.zip": ml_25m,
    "table-49m.csv": table_49m,
    "nf_prize_dataset.tar.gz": netflix,
    "netflix-kaggle": netflix_kaggle,
    "Yelp-JSON.zip": yelp,
}


def generate(name: str, folder: Path, share: float = 1.0, seed: int = 0) -> Path:
    """The path of the named file, which is written unless it is there already."""
    path = folder / name
    if not path.exists():
        with atomic(path) as scratch:
            # Both Netflix layouts get the same ratings.
            WRITERS[name](scratch, generator(seed, WRITERS[name].__name__.split("_")[0]), share)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(WRITERS)}")
    parser.add_argument("--share", type=float, default=1.0, help="of the full size")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.names or WRITERS:
        print(generate(name, options.folder, options.share, options.seed), flush=True)


if __name__ == "__main__":
    main()
