"""MovieLens in its three layouts, and the Tag Genome."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow.compute as pc

from firstrate.config.datasets import Dataset
from firstrate.datasets.formats import films
from firstrate.datasets.releases import CONTENTS
from firstrate.datasets.source import Facts, Listing, Source
from firstrate.datasets.tabular.archives import Member, members
from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.decoding import TextFile
from firstrate.datasets.tabular.delimited import Delimited
from firstrate.datasets.tabular.raw_table import RawTable
from firstrate.datasets.tabular.roles import ITEMS, RATINGS, find_layout, rating_batches
from firstrate.errors import InputError
from firstrate.scale import Scale

_HALF_STARS = Scale(0.5, 5.0, 0.5)
_LAYOUTS = {
    "ratings.csv": ("movies.csv", _HALF_STARS),
    "ratings.dat": ("movies.dat", Scale(1.0, 5.0, 1.0)),
    "u.data": ("u.item", Scale(1.0, 5.0, 1.0)),
}
_FLAGGED_GENRES = (
    "unknown|Action|Adventure|Animation|Children's|Comedy|Crime|Documentary|Drama|Fantasy|"
    "Film-Noir|Horror|Musical|Mystery|Romance|Sci-Fi|Thriller|War|Western"
)
_GENOME_CREDIT = " The Tag Genome: J. Vig, S. Sen and J. Riedl, ACM TiiS 2(3), 2012."
_SCORES = {"item": ["movieid"], "tag": ["tagid"], "relevance": ["relevance"]}
_TAGS = {"id": ["tagid"], "tag": ["tag"]}

Film = tuple[str, str, str]
"""Id, title and `|`-separated genres."""


class _Release:
    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._searches: list[Iterator[Member]] = []
        self.names = [name for name, _ in members(files, CONTENTS["movielens"].pattern)]
        if len(set(self.names)) < len(self.names):
            raise InputError(f"{files[0]} holds several data sets. Unpack it and give one folder.")

    def label(self, name: str) -> str:
        loose = [path for path in self.files if path.name == name]
        return str(loose[0]) if loose else f"{name} in {self.files[0]}"

    def text(self, name: str) -> TextFile:
        # The search keeps its archive open for as long as it lives.
        self._searches.append(search := members(self.files, re.escape(name)))
        return TextFile(next(search)[1], self.label(name), is_western=True)

    def table(self, name: str) -> RawTable:
        return Delimited(self.text(name))


def read(dataset: Dataset, files: list[Path]) -> Source:
    release = _Release(files)
    name = next((name for name in _LAYOUTS if name in release.names), None)
    if name is None:
        raise InputError(
            f"{files[0]} holds no {CONTENTS['movielens'].expected}. Give a MovieLens archive or "
            "folder as `source`, or use `format: table`."
        )
    movies, scale = _LAYOUTS[name]
    table = release.table(name)
    layout = find_layout(table, RATINGS, ("user", "item", "rating", "timestamp"), required=3)
    has_genome = "genome-scores.csv" in release.names
    source = Source(
        label=table.label,
        scale=scale,
        ratings=(),
        listing=partial(_listing, release, movies),
        has_times="timestamp" in layout.roles,
        credit=films.GROUPLENS_CREDIT + (_GENOME_CREDIT if has_genome else ""),
        terms=films.GROUPLENS_TERMS,
    )

    def ratings() -> Iterator[Batch]:
        for batch in rating_batches(table, layout):
            # ml-10m has the layout of ml-1m, but half stars.
            if name == "ratings.dat" and pc.ends_with(batch.columns[2].texts, ".5").true_count:
                source.scale = _HALF_STARS
            yield batch

    source.ratings = ratings()
    return source


def _listing(release: _Release, name: str) -> Listing:
    listed: list[Film] = []
    if name in release.names:
        listed = sorted(_flagged_films(release) if name == "u.item" else _films(release, name))
    items, titles, genres = ([film[index] for film in listed] for index in range(3))
    years = [films.year_in(title) for title in titles]
    facts = [films.facts("genres", items, genres), films.facts("year", items, years)]
    titled = {item: " ".join(title.split()) for item, title, _ in listed}
    return Listing("movies", titled, chain(facts, _genome(release)), release.label(name))


def _films(release: _Release, name: str) -> Iterator[Film]:
    table = release.table(name)
    order = ("item", "title", "genres")
    layout = find_layout(table, {**ITEMS, "genres": ["genres"]}, order, required=3)
    for batch in table.batches(layout, [layout.roles[role] for role in order]):
        yield from zip(*(column.cells().to_pylist() for column in batch.columns), strict=True)


def _flagged_films(release: _Release) -> Iterator[Film]:
    genres = _FLAGGED_GENRES.split("|")
    if "u.genre" in release.names:
        genres = [line.partition("|")[0] for _, line in release.text("u.genre").lines()]
    for number, line in release.text("u.item").lines():
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) != 5 + len(genres):
            raise InputError(
                f"{release.label('u.item')}, line {number}: there are {len(cells)} cells, not 5 "
                f"and a flag for each of {len(genres)} genres. Fetch the release again."
            )
        flagged = [genre for genre, flag in zip(genres, cells[5:], strict=True) if flag == "1"]
        yield cells[0], cells[1], "|".join(genre for genre in flagged if genre != "unknown")


def _genome(release: _Release) -> Iterator[Facts]:
    if "genome-scores.csv" not in release.names:
        return
    scores = release.table("genome-scores.csv")
    if "genome-tags.csv" not in release.names:
        raise InputError(f"{scores.label} needs genome-tags.csv beside it. Put it there.")
    tags = release.table("genome-tags.csv")
    layout = find_layout(tags, _TAGS, list(_TAGS), required=2)
    names: dict[str, str] = {}
    for batch in tags.batches(layout, list(layout.roles.values())):
        names.update(zip(*(column.cells().to_pylist() for column in batch.columns), strict=True))
    names[""] = ""
    layout = find_layout(scores, _SCORES, list(_SCORES), required=3)
    for batch in scores.batches(layout, list(layout.roles.values())):
        items, ids, _ = batch.columns
        if unknown := set(ids.texts.to_pylist()) - names.keys():
            raise InputError(
                f"{scores.label} has the tag {quoted(min(unknown))}, which {tags.label} lacks. "
                "Take both files from one release."
            )
        named = Cells.of([names[tag] for tag in ids.texts.to_pylist()])
        values = Cells(named.texts, named.codes.take(ids.codes))
        yield Facts("genome", items, values, batch.weights(2))
