from pathlib import Path

import numpy as np
import pytest

from firstrate.content.prior import Prior
from firstrate.datasets.own_ratings import OwnRating
from firstrate.errors import InputError
from firstrate.scale import Scale
from firstrate.serving import matching
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.matching import Matcher

TITLES = {
    "1": "Matrix, The (1999)",
    "2": "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    "3": "Seven (a.k.a. Se7en) (1995)",
    "4": "Titanic (1997)",
    "5": "Titanic (1953)",
    "6": "300 (2007)",
    "7": "Blade Runner (1982)",
    "8": "Blade Runner 2049 (2017)",
    "9": "Lord of the Rings: The Two Towers, The (2002)",
    "10": "Good, the Bad & the Ugly, The (1966)",
    "11": "Rocky II (1979)",
    "12": "WALL·E (2008)",
    "13": "(500) Days of Summer (2009)",
    "14": "千と千尋の神隠し (2001)",
    "15": "Avatar: The Last Airbender (2010)",
    "16": "Schindler's List (1993)",
    "300": "Quiz Show (1994)",
    "1917": "Armageddon (1998)",
    "0042": "Pizza Hut",
    "-x": "Pizza Hut (Downtown)",
}


def read(*typed, ratings=None):
    prior = Prior(np.zeros((len(TITLES), 2)), np.zeros(len(TITLES), int))
    catalogue = Catalogue([*TITLES], [*TITLES.values()], [], None, Scale(1, 5, 1), prior)
    rows = map(OwnRating, range(1, 99), typed, ratings or [4] * len(typed))
    notes = []
    items, values = Matcher(catalogue).profile(Path("me.csv"), list(rows), notes.append)
    return {catalogue.items[row]: value for row, value in zip(items, values, strict=True)}, notes


@pytest.mark.parametrize(
    ("item", "spellings"),
    [
        ("1", ["the matrix", "MATRIX", "Matrix, The", "The Matrix (1999)", "matrix 1999"]),
        ("1", ["1", "1.0", "id:1", "ID: 1"]),
        ("2", ["Amélie", "Ame\u0301lie", "le fabuleux destin d\u2019amelie poulain"]),
        ("3", ["se7en", "Seven"]),
        ("5", ["titanic (1953)", "Titanic, 1953"]),
        ("1", ["The Matrix (1999):", "“Matrix, The” -"]),
        ("6", ["300 (2007)"]),
        ("7", ["blade runner"]),
        ("8", ["blade runner 2049", "Blade Runner 2049 2017"]),
        ("9", ["The Lord of the Rings - The Two Towers", "two towers"]),
        ("10", ["The Good, the Bad and the Ugly"]),
        ("11", ["rocky 2"]),
        ("12", ["wall-e", "Walle"]),
        ("13", ["500 days of summer"]),
        ("14", ["千と千尋の神隠し"]),
        ("16", ["schindlers list"]),
        ("0042", ["0042", "Pizza Hut"]),
        ("-x", ["-x", "'-x", "pizza hut downtown"]),
    ],
)
def test_titles_as_people_type_them(item, spellings):
    for text in [*spellings, TITLES[item]]:
        assert read(text)[0] == {item: 4}, text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titanic", r"fits 2 items.*\n.*1997.*id:4\n.*1953.*id:5"),
        ("the matirx", r"not in the catalogue. Near matches:\n +Matrix, The"),
        ("Matrix (2021)", r"Near matches:\n +Matrix, The \(1999\)"),
        ("avatar", r"Near matches:\n +Avatar: The Last"),
        ("42", r"Near matches:\n.*id:0042"),
        ("300", r"both an id and a title.*\n.*Quiz Show.*\n.*300 \(2007\)"),
        ("1,917", r"Near matches:\n.*id:1917"),
        ("???", "Correct or remove the line"),
    ],
)
def test_doubt_lists_the_candidates(text, message):
    with pytest.raises(InputError, match=f"me.csv, line 1: .*{message}"):
        read(text)


def test_a_number_is_what_the_other_lines_are_and_says_so():
    assert read("1", "300") == (
        {"1": 4, "300": 4},
        ["me.csv, line 2: read '300' as the id of Quiz Show (1994)."],
    )
    assert read("matrix", "300") == (
        {"1": 4, "6": 4},
        ["me.csv, line 2: read '300' as 300 (2007)."],
    )
    assert "the id of Armageddon" in read("matrix", "1917")[1][0]
    with pytest.raises(InputError, match="both an id and a title"):
        read("matrix", "2", "300")


def test_every_problem_is_reported_at_once():
    with pytest.raises(
        InputError, match=r"(?s)line 1: the rating 6 .* off the scale.*line 3: 'qq'"
    ):
        read("1", "2", "qq", ratings=[6, 4, 4])


def test_an_item_rated_twice_gets_the_mean():
    ratings, notes = read("matrix", "The Matrix", ratings=[2, 5])
    assert ratings == {"1": 3.5}
    assert "several ratings" in notes[0]


def test_a_note_shows_the_year_of_an_obscure_namesake(monkeypatch):
    monkeypatch.setattr(matching, "FAMILIAR", 2)
    _, notes = read("matrix", "seven", "Rocky II (1979)", "Pizza Hut (Downtown)")
    assert notes == ["me.csv, line 2: read 'seven' as Seven (a.k.a. Se7en) (1995)."]
