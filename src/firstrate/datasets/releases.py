"""The known releases, and the files that a data set needs. Light, as the Snakefile imports it."""

import re
from glob import glob
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

from firstrate.config.datasets import OWN_FORMATS, Dataset
from firstrate.errors import InputError, suggest


class Download(NamedTuple):
    url: str
    checksum: str
    filename: str


class Release(NamedTuple):
    format: str
    download: Download
    counts: tuple[int, int, int]
    """Ratings, users and rated items, by which an unpacked copy is recognised."""


def _movielens(name: str, md5: str, *counts: int) -> tuple[str, Release]:
    url = f"https://files.grouplens.org/datasets/movielens/{name}.zip"
    ratings, users, items = counts
    download = Download(url, f"md5:{md5}", f"{name}.zip")
    return name, Release("movielens", download, (ratings, users, items))


_NETFLIX = Download(
    "https://archive.org/download/nf_prize_dataset.tar/nf_prize_dataset.tar.gz",
    "md5:a8f23d2d76461211c6b4c0ca6df2547d",
    "nf_prize_dataset.tar.gz",
)
RELEASES = dict(
    [
        _movielens("ml-latest-small", "31a303aabbc519bd33d025e44d6c2570", 100_836, 610, 9_724),
        _movielens("ml-100k", "0e33842e24a9c977be4e0107933c0723", 100_000, 943, 1_682),
        _movielens("ml-1m", "c4d9eecfca2ab87c1945afe126590906", 1_000_209, 6_040, 3_706),
        _movielens("ml-10m", "ce571fd55effeba0271552578f2648bd", 10_000_054, 69_878, 10_677),
        _movielens("ml-20m", "cd245b17a1ae2cc31bb14903e1204af3", 20_000_263, 138_493, 26_744),
        _movielens("ml-25m", "6b51fb2759a8657d3bfcbfc42b592ada", 25_000_095, 162_541, 59_047),
        _movielens("ml-32m", "d472be332d4daa821edc399621853b57", 32_000_204, 200_948, 84_432),
        ("netflix", Release("netflix", _NETFLIX, (100_480_507, 480_189, 17_770))),
    ]
)


class Contents(NamedTuple):
    """Patterns for the names of a format's files."""

    ratings: tuple[str, ...]
    """The forms that the ratings come in. In a folder, the first that is present counts."""
    descriptions: str
    expected: str
    """How a message names the ratings."""

    @property
    def pattern(self) -> str:
        return "|".join([*self.ratings, self.descriptions])


CONTENTS = {
    "movielens": Contents(
        (r"ratings\.csv", r"ratings\.dat", r"u\.data"),
        r"movies\.(csv|dat)|u\.(item|genre)|genome-(scores|tags)\.csv",
        "ratings.csv, ratings.dat or u.data",
    ),
    "netflix": Contents(
        (r"combined_data_\d+\.txt", r"mv_\d+\.txt", r"training_set\.tar"),
        r"movie_titles\.(txt|csv)",
        "training_set.tar, mv_0000001.txt or combined_data_1.txt",
    ),
    "yelp": Contents(
        (r"(yelp_academic_dataset_)?review\.json", r"yelp_dataset\.(tar|tgz|tar\.gz)"),
        r"(yelp_academic_dataset_)?business\.json",
        "yelp_academic_dataset_review.json or yelp_dataset.tar",
    ),
}
YELP_ARCHIVE = "Yelp-JSON.zip"
PART_NAME = r"(?![._]|(?i:readme|licen[cs]e|terms)\b|.*\.(?i:md|html|pdf|crc)$|~\$).*"
"""The files of a folder or archive that are parts of its table, and not about it."""
_DIGITS = {32: "md5", 40: "sha1", 64: "sha256"}


def reader_of(dataset: Dataset) -> str:
    """The module is named, not imported, so that an edit to it reruns only its own data sets."""
    name = "own_tables" if dataset.format in OWN_FORMATS else dataset.format
    return f"firstrate.datasets.formats.{name}"


def release_name(dataset: Dataset) -> str | None:
    """The known release that the config names, if any."""
    name = dataset.source or dataset.format
    return name if name in RELEASES and RELEASES[name].format == dataset.format else None


def given_checksum(dataset: Dataset) -> str | None:
    """The config's checksum as `algorithm:digits`. The number of digits tells the algorithm."""
    if dataset.checksum is None:
        return None
    named, _, digits = dataset.checksum.lower().replace(" ", "").rpartition(":")
    algorithm = _DIGITS.get(len(digits))
    if not (algorithm and named in ("", algorithm) and re.fullmatch("[0-9a-f]+", digits)):
        raise InputError(
            f"checksum: '{dataset.checksum}' is no checksum. Write md5: and 32 hexadecimal "
            "digits, or sha256: and 64."
        )
    return f"{algorithm}:{digits}"


def download_of(dataset: Dataset) -> Download | None:
    """What must be downloaded for this data set, or None if its files are local."""
    name = release_name(dataset)
    known = RELEASES[name].download if name else None
    url = dataset.url or (known and known.url)
    if not url:
        return None
    if not re.match("https?://", url, re.IGNORECASE):
        raise InputError(f"url: '{url}' is no http(s) address. Give a local path as `source`.")
    checksum = given_checksum(dataset) or (known and known.checksum)
    if not checksum:
        raise InputError(
            f"url: {url} is no known release, so a damaged download could not be told from a "
            "whole one. Add `checksum: sha256:...`, or download it and give its path as `source`."
        )
    if known and checksum == known.checksum:
        return known._replace(url=url)
    # Other content gets another name, so that it never displaces the release in the cache.
    filename = known.filename if known else f"{dataset.format}.archive"
    return Download(url, checksum, f"{checksum.partition(':')[2][:12]}-{filename}")


def input_files(dataset: Dataset, config_folder: Path) -> list[Path]:
    """Every local file whose content the preparation depends on."""
    return data_files(dataset, config_folder) + table_files(dataset, "item_list")


def data_files(dataset: Dataset, config_folder: Path) -> list[Path]:
    """The local files that the format's reader opens."""
    if dataset.format in OWN_FORMATS:
        given = [table_files(dataset, key) for key in ("ratings", "events", "items", "users")]
        return list(dict.fromkeys(path for one in given if isinstance(one, list) for path in one))
    if dataset.format == "demo" or download_of(dataset):
        return []
    source = _source_path(dataset, config_folder)
    return _files_in(source, CONTENTS[dataset.format]) if source.is_dir() else [source]


def table_files(dataset: Dataset, key: str) -> list[Path] | Any:
    """The files that a key's paths, folders and patterns stand for, or else its data frame."""
    given = getattr(dataset, key)
    if not isinstance(given, Path | list | None):
        return given
    files: list[Path] = []
    for path in [given] if isinstance(given, Path) else given or []:
        found = [path] if path.exists() else sorted(_matches(path))
        parts = [part for one in found for part in (_parts_in(one) if one.is_dir() else [one])]
        if not parts or (key == "item_list" and parts != [path]):
            problem = "holds no table" if found else "does not exist"
            raise InputError(
                f"{key}: {path} {problem}. Put the file there, or correct the path, which counts "
                "from the config's folder."
            )
        files += parts
    return list(dict.fromkeys(files))


def folder_values(file: PurePath) -> dict[str, str]:
    """The columns that the folders right above a file name, as Hive and Spark write them.

    >>> folder_values(PurePath("log/date=2024-01-31/event=add%20to%20cart/part-0.parquet"))
    {'date': '2024-01-31', 'event': 'add to cart'}
    """
    values: dict[str, str] = {}
    for folder in file.parents:
        name, equals, value = map(unquote, folder.name.partition("="))
        if not (name and equals):
            break
        values = {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value.strip()} | values
    return values


def _matches(pattern: Path) -> list[Path]:
    # The config's own folder may have brackets in its name, which are no pattern.
    home = next(folder for folder in pattern.parents if folder.exists())
    found = glob(str(pattern.relative_to(home)), root_dir=home, recursive=True)
    return [home / name for name in found]


def _parts_in(folder: Path) -> list[Path]:
    named = sorted(path for path in folder.iterdir() if re.fullmatch(PART_NAME, path.name))
    return [part for path in named for part in (_parts_in(path) if path.is_dir() else [path])]


def _source_path(dataset: Dataset, config_folder: Path) -> Path:
    if dataset.source is None:
        places = [config_folder / YELP_ARCHIVE, Path("data", "raw", YELP_ARCHIVE).absolute()]
        places.append(config_folder / "data" / "raw" / YELP_ARCHIVE)
    else:
        places = [config_folder / Path(dataset.source).expanduser()]
    for place in places:
        if place.exists():
            return place
    if dataset.format == "yelp":
        raise InputError(
            "The Yelp data is missing, and only you can fetch it. Accept the terms at "
            f"https://www.yelp.com/dataset, download {YELP_ARCHIVE} and put it at "
            f"{places[0] if dataset.source else places[1]}, or give its path as `source`."
        )
    names = [name for name, release in RELEASES.items() if release.format == dataset.format]
    raise InputError(
        f"source: '{dataset.source}' is no known release, and {places[0]} does not exist. "
        f"Put the archive or folder there, or name a release. {suggest(str(dataset.source), names)}"
    )


def _files_in(folder: Path, contents: Contents) -> list[Path]:
    paths: list[Path] = []
    # Unpacking leaves the files up to three folders down. The nearest ratings count.
    for depth in range(4):
        paths += sorted(folder.glob("*/" * depth + "[!.]*"))
        for form in contents.ratings:
            if ratings := [path for path in paths if re.fullmatch(form, path.name)]:
                home = ratings[0].parent
                if home != ratings[-1].parent:
                    raise InputError(
                        f"{folder} holds several data sets, such as {ratings[0]} and "
                        f"{ratings[-1]}. Give the folder of one as `source`."
                    )
                if ratings[0].name.startswith("yelp_dataset"):
                    return ratings[:1]  # That archive holds the descriptions too.
                beside = home.parent if home.name == "training_set" else home
                names = re.compile(contents.descriptions)
                return ratings + [p for p in sorted(beside.iterdir()) if names.fullmatch(p.name)]
    raise InputError(
        f"{folder} holds no {contents.expected}. Give the archive itself, or the folder that it "
        "was unpacked into, as `source`."
    )
