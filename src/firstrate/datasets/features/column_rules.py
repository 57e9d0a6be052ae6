"""How a column of a user's items file becomes attributes, by what it holds."""

import re
import unicodedata
from itertools import pairwise

import numpy as np

from firstrate.config.datasets import Attributes
from firstrate.datasets.features.attribute_rules import Pairs, listed, spread
from firstrate.datasets.features.descriptions import Field
from firstrate.datasets.tabular.cells import MISSING, NO, YES, amount, quoted

_YES, _NO = YES | {"1", "1.0", "1,0"}, NO | {"0", "0.0", "0,0"}
# One letter is a flag only beside its opposite: x and y are categories.
_FLAGS = [(_YES | {yes}, _NO | {no}) for yes, no in ("yn", "tf", "x0")]
_LIST_NAME = re.compile(r"genres?|tags|categories|keywords", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|asin|sku|ean|upc|gtin)$|isbn)|[a-z]I[dD]$")
_ADDRESS_NAME = re.compile(r"(^|[\W_])(url|uri|link|address|e-?mail|phone)", re.IGNORECASE)
_ADDRESS = re.compile(r"(\w+://|www\.)\S+|\S+@\S+\.\w+|\S+\.(jpe?g|png|gif|webp)")
_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_ELEMENT = re.compile(r"""u?"((?:[^"\\]|\\.)*)"|u?'((?:[^'\\]|\\.)*)'|([^][{},\s][^][{},]*)""")
_MANY_VALUES = 100
_SENTENCE_WORDS = 5


def column_pairs(name: str, field: Field, settings: Attributes) -> tuple[Pairs | None, str]:
    """The column's attributes, or None if it is left out, and the data card's words for it."""
    asked_for = settings.columns is not None
    field = field._replace(values=field.values.take(np.arange(len(field.rows))))
    texts = field.values.texts.to_pylist()
    given = [text for text in texts if text.lower() not in MISSING | {"unknown"}]
    lower = {text.lower() for text in given}
    if yes := next((yes for yes, no in _FLAGS if lower <= yes | no), None):
        return spread(field, lambda text: [name] if text.lower() in yes else []), "a flag"
    counts = dict(zip(texts, np.bincount(field.values.codes).tolist(), strict=True))
    filled = sum(counts[text] for text in given)
    is_id, is_own = _ID_NAME.search(name), len(given) > 0.8 * filled
    if not asked_for and is_id and is_own:
        return None, "left out, as it holds ids"
    addresses = sum(bool(_ADDRESS.fullmatch(text)) for text in given)
    if not asked_for and (addresses > len(given) / 2 or (is_own and _ADDRESS_NAME.search(name))):
        return None, "left out, as it holds addresses"
    numbers = max((_numbers(given, point) for point in ".,"), key=len)
    strays = [text for text in given if text not in numbers]
    if not is_id and (
        not strays or (len(strays) <= len(given) / 4 and len(given) >= settings.bins)
    ):
        count = sum(counts[text] for text in strays)
        remark = f"; stray cells, such as {quoted(strays[0])}: {count:,}" if count else ""
        return _binned(name, field, numbers, settings.bins), f"numbers in bins{remark}"
    values = _values(name, texts)
    distinct = {value for some in values.values() for value in some}
    length = np.mean([len(value.split()) for value in distinct] or [0])
    if length >= _SENTENCE_WORDS and len(distinct) > filled / 2:
        if not settings.words:
            return None, "left out, as it is free text"
        return _words(name, field, settings.words), "free text, by its most common words"
    entries = sum(counts[text] * len(some) for text, some in values.items())
    if not asked_for and len(distinct) > max(_MANY_VALUES, 0.9 * entries):
        return None, "left out, as nearly every item has its own value"
    spellings = {_folded(one): one for one in sorted(distinct, key=lambda word: (-len(word), word))}
    named = {
        text: [f"{name}={spellings[_folded(text)]}" for text in some]
        for text, some in values.items()
    }
    return spread(field, lambda text: named.get(text, ())), "categories"


def _folded(value: str) -> str:
    """Red, red and red. are one category."""
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".")


def _numbers(texts: list[str], point: str) -> dict[str, float]:
    return {text: value for text in texts if (value := amount(text, point)) is not None}


def _values(name: str, texts: list[str]) -> dict[str, list[str]]:
    """The values in each cell. Commas part values if the parts also occur on their own."""
    whole = set(texts)
    split = {text: listed(re.sub("[,;]", "|", text)) for text in texts if "|" not in text}
    recurring = [not whole.isdisjoint(parts) for parts in split.values() if len(parts) > 1]
    commas_part = _LIST_NAME.fullmatch(name) or sum(recurring) > len(recurring) / 2
    return {
        text: _elements(text)
        if _BRACKETED.fullmatch(text)
        else split[text]
        if commas_part and text in split
        else listed(text)
        for text in texts
    }


def _elements(text: str) -> list[str]:
    """A list as JSON, Python, NumPy or PostgreSQL writes it. A record counts by its name.

    >>> _elements('["A", "B, C"]'), _elements("{A,NULL}"), _elements("[{'id': 1, 'name': 'A'}]")
    (['A', 'B, C'], ['A'], ['A'])
    """
    parts = ["".join(found) for found in _ELEMENT.findall(re.sub(r"""(?<=["']):\s*""", ",", text))]
    if re.search(r"""["']name["']:""", text):
        parts = [value for key, value in pairwise(parts) if key == "name"]
    unescaped = (re.sub(r"\\u([0-9a-f]{4})|\\(.)", _character, part) for part in parts)
    return [value for part in unescaped for value in listed(part) if value != "None"]


def _character(escape: re.Match[str]) -> str:
    return escape[2] or chr(int(escape[1], 16)).encode(errors="replace").decode()


def _words(name: str, field: Field, limit: int) -> Pairs:
    """The words that most items have, short of those that over half of them have."""
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(
        binary=True, stop_words="english", token_pattern=r"\b[^\W\d_]{2,}\b"
    )
    try:
        found = vectorizer.fit_transform(field.values.texts.to_pylist())[field.values.codes]
    except ValueError:  # It has no words.
        return spread(field, lambda _: ())
    counts = np.asarray(found.sum(axis=0)).ravel()
    counts[(counts < 2) | (counts > max(2, len(field.rows) / 2))] = 0
    # The vectorizer's own choice among equally common words depends on the processor.
    best = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
    rows, codes = found[:, best].nonzero()
    names = [f"{name}={word}" for word in vectorizer.get_feature_names_out()[best]]
    return Pairs(names, field.rows[rows], codes.astype(np.int32))


def _binned(name: str, field: Field, numbers: dict[str, float], bins: int) -> Pairs:
    by_code = np.array([numbers.get(text, np.nan) for text in field.values.texts.to_pylist()])
    values = by_code[field.values.codes]
    rows, values = field.rows[~np.isnan(values)], values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= bins:
        names = [f"{name}={value:.12g}" for value in distinct]
        return Pairs(names, rows, np.searchsorted(distinct, values).astype(np.int32))
    # A bin ends with a value that occurs, so equal values are never parted.
    tops = np.unique(np.quantile(values, np.arange(1, bins + 1) / bins, method="inverted_cdf"))
    if len(tops) == 1:
        tops = distinct[-2:]
    ends = [0, *np.searchsorted(distinct, tops, side="right")]
    spans = [dict.fromkeys(distinct[[start, end - 1]]) for start, end in pairwise(ends)]
    names = [f"{name}={' to '.join(f'{value:.12g}' for value in span)}" for span in spans]
    return Pairs(names, rows, np.searchsorted(tops, values).astype(np.int32))
