"""Finding an item by its title as people type it."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import product
from typing import NamedTuple

_ARTICLES = "the|an?|l[aeo]|les|l[ao]s|l'|el|il|der|die|das|une?"
_TRAILING_ARTICLE = re.compile(rf"^([^:]*?|.*), ?({_ARTICLES})(?=$|:)", re.IGNORECASE)
_LAST_BRACKET = re.compile(r"(?<=\S)\s*\((?:a\.k\.a\.? )?([^()]*)\)$")
_YEAR = re.compile(r"(?<=\S)\s*\((\d{4})(?:[-–]\d{0,4})? ?\)$")
_BARE_YEAR = re.compile(r"(?<=\S)[\s,]+(\d{4})$")
_SUBTITLE = re.compile(r"(?: or)?: | - ")
_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})
_SPELLINGS = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "volume": "vol"}
_AROUND = " :=-–“”„«»"  # As in `“Heat (1995)” - 4`.
MAX_TITLE = 400

EXACT, WHOLE, WITHOUT_ARTICLE, PART = range(4)


class Match(NamedTuple):
    rows: list[int]
    """The items that fit equally well."""
    partial: bool = False
    """Whether the text is only a part of their titles, or its year is off by one."""


def words(text: str) -> list[str]:
    """A title without case, accents, punctuation or Roman numerals.

    >>> words("Amélie & WALL·E, Part II")
    ['amelie', 'and', 'wall', 'e', 'part', '2']
    """
    text = html.unescape(text).casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS)
    return [_SPELLINGS.get(word, word) for word in _WORD.findall(text.replace("&", " and "))]


def _cut(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    found = pattern.search(text)
    return (text[: found.start()], found[1]) if found else (text, "")


def _article_first(name: str) -> str:
    return _TRAILING_ARTICLE.sub(r"\2 \1", name) if "," in name else name


def _spoken(name: str) -> list[str]:
    return words(_article_first(name))


def _names(name: str) -> tuple[str, list[str]]:
    """The main name, and the others that follow it in brackets."""
    others = []
    while name.endswith(")") and (cut := _cut(_LAST_BRACKET, name))[0] != name:
        name = cut[0]
        others.append(cut[1])
    return name, others


def short(title: str) -> str:
    """A title as people say it, without its year and other names.

    >>> short("Postman, The (Postino, Il) (1994)")
    'The Postman'
    """
    name, year = _cut(_YEAR, title[:MAX_TITLE])
    # Without a year it is no film, and its brackets may be all that tells it from another item.
    return _article_first(_names(name)[0]) if year else name


def alike(one: str, other: str) -> bool:
    """Whether two spellings can be of one title: one has all the words of the other.

    >>> alike("The Matrix", "Matrix, The (1999)"), alike("Volume 6", "Volume 8")
    (True, False)
    """
    if one == other:
        return True
    first, second = (set(words(_cut(_YEAR, title[:MAX_TITLE])[0])) for title in (one, other))
    return first <= second or second <= first


def _without_article(spoken: list[str]) -> list[str]:
    return spoken[1:] if len(spoken) > 1 and spoken[0] in ("the", "a", "an") else spoken


def _keys(name: str) -> Iterator[tuple[int, str]]:
    """Each way to type a title that has lost its year, and how closely it fits."""
    main, others = _names(name)
    for one in {name, main, *others}:
        spoken = _spoken(one)
        yield WHOLE, "".join(spoken)
        yield WITHOUT_ARTICLE, "".join(_without_article(spoken))
    if len(parts := _SUBTITLE.split(_article_first(main))) > 1:
        for part in (parts[0], parts[-1]):
            # One word is too likely to be the whole title of something that the catalogue lacks.
            if len(spoken := _without_article(_spoken(part))) > 1:
                yield PART, "".join(spoken)


class TitleIndex:
    """`order` lists the rows, and matches keep that order."""

    def __init__(self, titles: Sequence[str], order: Sequence[int]) -> None:
        self._titles = {row: titles[row][:MAX_TITLE].strip() for row in order}

    @cached_property
    def _rows(self) -> dict[tuple[int, str], list[int]]:
        rows = defaultdict(list)
        for row, title in self._titles.items():
            for key in {(EXACT, title), *_keys(_cut(_YEAR, title)[0])}:
                if key[1]:
                    rows[key].append(row)
        return dict(rows)

    def find(self, text: str) -> Match:
        """The closest fits.

        >>> index = TitleIndex(["Heat (1995)", "Heat, The (2013)", "Matrix, The (1999)"], range(3))
        >>> [index.find(text).rows for text in ("heat", "The Heat", "matrix 1999", "Heat (1972)")]
        [[0], [1], [2], []]
        """
        text = text[:MAX_TITLE].strip()
        if rows := self._rows.get((EXACT, text)):
            return Match(rows)
        text = text.strip(_AROUND)
        # A number at the end is part of the title, as in Blade Runner 2049, before it is a year.
        readings = dict.fromkeys([_cut(_YEAR, text), _cut(_BARE_YEAR, text)])
        # Sites differ by a year, where a film was first shown at a festival.
        for slack, (name, year), fit in product((0, 1), readings, (WHOLE, WITHOUT_ARTICLE, PART)):
            spoken = _spoken(name)
            key = "".join(spoken if fit == WHOLE else _without_article(spoken))
            years = {
                row: _cut(_YEAR, self._titles[row])[1] for row in self._rows.get((fit, key), [])
            }
            rows = [
                row
                for row, known_year in years.items()
                if not (year and known_year) or abs(int(known_year) - int(year)) <= slack
            ]
            if rows and not (slack and fit == PART):
                return Match(rows, fit == PART or bool(slack))
        return Match([])

    def near(self, text: str, count: int, misspelled: bool = True) -> list[int]:
        """Titles that hold all of the text's words, then those with a similar spelling."""
        name = _cut(_BARE_YEAR, _cut(_YEAR, text[:MAX_TITLE].strip())[0])[0]
        spoken = _without_article(_spoken(name))
        if not spoken:
            return []
        rows = self.find(name).rows + [row for row, own in self._words if own.issuperset(spoken)]
        for fit in (WITHOUT_ARTICLE, PART) if misspelled else ():
            known = [key for kind, key in self._rows if kind == fit]
            for key in get_close_matches("".join(spoken), known, count, cutoff=0.7):
                rows += self._rows[fit, key]
        return list(dict.fromkeys(rows))[:count]

    @cached_property
    def _words(self) -> list[tuple[int, set[str]]]:
        return [(row, set(words(title))) for row, title in self._titles.items()]
