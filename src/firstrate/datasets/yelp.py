"""The Yelp Open Dataset, in each generation of its JSON."""

import ast
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from firstrate.config.datasets import Dataset
from firstrate.datasets import text
from firstrate.datasets.archives import Stream, members
from firstrate.datasets.cells import Batch, Column, quoted
from firstrate.datasets.releases import CONTENTS
from firstrate.datasets.restaurant_attributes import PRICES
from firstrate.datasets.source import Catalogue, Facts, Source
from firstrate.errors import InputError, suggest
from firstrate.scale import Scale

_CONTENTS = CONTENTS["yelp"]
_REVIEW = pa.schema(
    {"user_id": pa.string(), "business_id": pa.string(), "stars": pa.float64(), "date": pa.string()}
)
_PUBLISHED_REVIEWS = {6_990_280, 8_635_403}  # The releases of 2022 and 2021.
_ABSENT = {"", "no", "none", "false"}
_SYNONYMS = {"wi fi": "wifi", "takes reservations": "reservations", "price range2": "price range"}


def read(dataset: Dataset, files: list[Path]) -> Source:
    """Reads everything at once, as duplicates are certain and a second pass would be slow."""
    reviews: list[Batch] | None = None
    catalogue = None
    for name, stream in members(files, f"{_CONTENTS.ratings[0]}|{_CONTENTS.descriptions}"):
        if re.fullmatch(_CONTENTS.descriptions, name):
            catalogue = _businesses(stream, name, dataset.category)
        else:
            reviews = [_reviews(block, name) for block in text.blocks(stream, name, "utf-8")]
    if reviews is None or catalogue is None:
        lacking = "review" if reviews is None else "business"
        raise InputError(
            f"There is no yelp_academic_dataset_{lacking}.json in or beside {files[0]}. Give "
            "Yelp's archive, or the folder that it was unpacked into, as `source`."
        )
    count = sum(len(batch.lines) for batch in reviews)
    return Source(
        label=str(files[0]),
        scale=Scale(1.0, 5.0, 1.0),
        ratings=lambda _: reviews,
        catalogue=lambda: catalogue,
        credit="The Yelp Open Dataset, by Yelp Inc.",
        terms="The Yelp Dataset Terms of Use, which come with the download. The data may not be "
        "redistributed.",
        release="yelp" if count in _PUBLISHED_REVIEWS else None,
    )


def _record(line: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"{place}: {quoted(line)} is not one JSON object. If the file is cut short, fetch "
            "it again."
        )
    return record


def _reviews(block: text.Block, label: str) -> Batch:
    where = f"{label}, line"
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            pyarrow.json.ParseOptions(_REVIEW, unexpected_field_behavior="ignore"),
        )
        if table.num_rows == block.line_count:
            lines = range(block.first_line, block.first_line + block.line_count)
            return Batch(where, lines, [Column.of(one.combine_chunks()) for one in table.columns])
    except pa.ArrowInvalid:
        pass  # Line by line, the fault has a place.
    records = {number: _record(line, f"{where} {number}") for number, line in block.lines()}
    cells = ([record.get(name) for record in records.values()] for name in _REVIEW.names)
    columns = [Column.of(["" if cell is None else str(cell) for cell in one]) for one in cells]
    return Batch(where, np.array(list(records), np.int64), columns)


def _businesses(stream: Stream, label: str, category: str) -> Catalogue:
    titles, wanted, known = {}, [], set()
    items: list[str] = []
    values: list[str] = []
    for number, line in text.lines(stream, label, "utf-8"):
        record = _record(line, f"{label}, line {number}")
        item = record.get("business_id")
        if not isinstance(item, str):
            raise InputError(f"{label}, line {number}: there is no business_id. Remove the line.")
        name = str(record.get("name") or "").encode(errors="replace").decode()
        titles[item] = " ".join(name.split())
        listed = record.get("categories") or []
        listed = listed if isinstance(listed, list) else str(listed).split(",")
        categories = [str(one).strip() for one in listed]
        known.update(categories)
        if not category or category.casefold() in map(str.casefold, categories):
            wanted.append(item)
            described = [*categories, *facilities(record.get("attributes"))]
            items += [item] * len(described)
            values += described
    if not titles:
        raise InputError(f"{label} lists no businesses. Fetch it again.")
    if not wanted:
        advice = suggest(category, sorted(known))[:300]
        raise InputError(f"category: no business in {label} is in '{category}'. {advice}")
    reason = f"of a business outside the category '{category}' (`category`)"
    only = (pa.array(wanted, pa.string()), reason) if category else None
    facts = Facts("attribute", Column.of(items), Column.of(values))
    return Catalogue("restaurant", titles, [facts], label, only)


def facilities(attributes: Any) -> Iterator[str]:
    """What a business has, under names that are the same in every generation.

    >>> list(facilities({"WiFi": "u'free'", "RestaurantsPriceRange2": "2", "HasTV": "None"}))
    ['wifi', 'wifi=free', 'price=medium']
    """
    if isinstance(attributes, list):  # 2017 has "Key: value" texts.
        attributes = dict(str(entry).partition(":")[::2] for entry in attributes)
    for key, value in attributes.items() if isinstance(attributes, dict) else ():
        yield from _facility(key, value if isinstance(value, str) else repr(value))


@cache
def _facility(key: str, literal: str) -> list[str]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", key).lower()
    name = re.sub("^(restaurants|business) ", "", words)
    name = _SYNONYMS.get(name, name)
    try:
        value = ast.literal_eval(literal.strip()) if len(literal) < 1000 else literal
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = literal.strip()  # Up to 2017, texts come without quotes.
    if isinstance(value, dict):
        kinds = [f"{name}={kind}" for kind, has in value.items() if str(has).lower() == "true"]
        return [name, *kinds] if kinds else []
    if str(value).lower() in _ABSENT:
        return []
    if name == "price range":
        return [price for rank, price in enumerate(PRICES, 1) if str(value) == str(rank)]
    return [name] if str(value).lower() == "true" else [name, f"{name}={value}"]
