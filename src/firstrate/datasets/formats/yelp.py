"""The Yelp Open Dataset, in each generation of its JSON."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from firstrate.config.datasets import Dataset
from firstrate.datasets.features.restaurant_attributes import PRICES
from firstrate.datasets.releases import CONTENTS
from firstrate.datasets.source import NAMED_ATTRIBUTES, Facts, Listing, Source
from firstrate.datasets.tabular.archives import members
from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.decoding import TextFile
from firstrate.datasets.tabular.json_lines import JsonLines, record_in
from firstrate.datasets.tabular.roles import find_layout, rating_batches
from firstrate.errors import InputError, suggest
from firstrate.scale import Scale

_CONTENTS = CONTENTS["yelp"]
_REVIEW = {"user": ["userid"], "item": ["businessid"], "rating": ["stars"], "timestamp": ["date"]}
_PUBLISHED_REVIEWS = {6_990_280, 8_635_403}  # The releases of 2022 and 2021.
_ABSENT = {"", "no", "none", "false"}
_SYNONYMS = {"wi fi": "wifi", "takes reservations": "reservations", "price range2": "price range"}


def read(dataset: Dataset, files: list[Path]) -> Source:
    listings: list[Listing] = []

    def reviews() -> Iterator[Batch]:
        """One pass through the archive finds the businesses too."""
        count = 0
        for name, stream in members(files, f"{_CONTENTS.ratings[0]}|{_CONTENTS.descriptions}"):
            text = TextFile(stream, name, "utf-8")
            if re.fullmatch(_CONTENTS.descriptions, name):
                listings.append(_businesses(text, dataset.category))
                continue
            table = JsonLines(text)
            layout = find_layout(table, _REVIEW, list(_REVIEW), required=3)
            for batch in rating_batches(table, layout):
                count += len(batch.lines)
                yield batch
        if not count or not listings:
            lacking = "business" if count else "review"
            raise InputError(
                f"There is no yelp_academic_dataset_{lacking}.json in or beside {files[0]}. Give "
                "Yelp's archive, or the folder that it was unpacked into, as `source`."
            )
        source.release = "yelp" if count in _PUBLISHED_REVIEWS else None

    source = Source(
        label=str(files[0]),
        scale=Scale(1.0, 5.0, 1.0),
        ratings=reviews(),
        listing=listings.pop,
        credit="The Yelp Open Dataset, by Yelp Inc.",
        terms="The Yelp Dataset Terms of Use, which come with the download. The data may not be "
        "redistributed.",
    )
    return source


def _businesses(text: TextFile, category: str) -> Listing:
    label = text.label
    titles, wanted, known = {}, [], set()
    items: list[str] = []
    values: list[str] = []
    for number, line in text.lines():
        record = record_in(line, f"{label}, line {number}")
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
    only = (wanted, reason) if category else None
    facts = Facts(NAMED_ATTRIBUTES, Cells.of(items), Cells.of(values))
    return Listing("restaurant", titles, [facts], label, only)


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
