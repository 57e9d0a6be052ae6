from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from firstrate.core.catalogue import EVENT_SCALE, Catalogue
from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.errors import InputError
from firstrate.scale import Scale
from firstrate.serving import matching
from firstrate.serving.matching import Matcher
from firstrate.serving.served_catalogue import ServedCatalogue

HALF_STARS = Scale(0.5, 5, 0.5)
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


def match(given, scale=HALF_STARS, stated=None):
    """Each person's ratings by id, and the notes."""
    ids, notes = [*TITLES], []
    catalogue = replace(
        Catalogue.of(ids, [*TITLES.values()], scale), is_events=scale == EVENT_SCALE
    )
    matcher = Matcher(ServedCatalogue.counted(catalogue, np.zeros(len(ids), int)))
    own = replace(read_own_ratings(given), label="me.csv", unit="line")
    users, profiles = matcher.match(own, notes.append, stated)
    people = [
        {ids[item]: value for item, value in zip(one.items, one.ratings, strict=True)}
        for one in profiles
    ]
    return people[0] if users is None else dict(zip(users, people, strict=True)), notes


def read(*typed, ratings=None, **keys):
    return match(pd.DataFrame({"item": typed, "rating": ratings or 4}), **keys)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "me.csv").write_text(text, encoding)
        return tmp_path / "me.csv"

    return save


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
    assert "both an id and a title" in read("matrix", "2", "300")[1][-1]


def test_what_is_unknown_or_unclear_is_skipped_with_a_note():
    ratings, notes = read("matrix", "Past Lives (2023)", "titanic")
    assert ratings == {"1": 4}
    assert "skipped 2 of 3 items" in notes[0]
    assert "line 2: 'Past Lives (2023)' is not in" in notes[1]
    assert "line 3: 'titanic' fits 2 items" in notes[2]


def test_a_year_may_be_off_by_one(saved):
    ratings, notes = match(saved("Name,Year,Rating\n300,2006,4\nTitanic,1998,3\nSeven,1997,1\n"))
    assert ratings == {"6": 4, "4": 3}
    assert notes[0] == "me.csv, line 2: read '300 (2006)' as 300 (2007)."


def test_ten_points_are_converted_only_where_that_is_plain():
    ratings, notes = read("1", "2", "3", ratings=[10, 9, 2])
    assert ratings == {"1": 5, "2": 4.5, "3": 1}
    assert "converted ratings of 1 to 10" in notes[0]
    for unclear in ([4, 8, 4], [6, 7, 3], [80, 90, 10]):
        with pytest.raises(InputError, match=r"line \d: the rating .* off the scale.*--scale"):
            read("1", "2", "3", ratings=unclear)
    assert read("1", "2", ratings=[100, 0], stated=(0, 100))[0] == {"1": 5, "2": 0.5}


def test_titles_expose_another_sites_ids_and_zero_is_no_rating(saved):
    export = "Book Id,Title,My Rating\n1,Rocky II,5\n2,Seven,0\n3,Blade Runner,3\n"
    ratings, notes = match(saved(export))
    assert ratings == {"11": 5, "7": 3}
    assert "took 0 as 'not rated'" in notes[0]
    assert "ids and its titles disagree" in notes[1]


def test_ids_that_their_titles_confirm_are_used(saved):
    assert match(saved("movie_id,rating,title\n5,4,Titanic\n300,2,Quiz Show\n")) == (
        {"5": 4, "300": 2},
        [],
    )


@pytest.mark.parametrize("text", ["", "\n", "item,rating\n", "item,rating\n1,\n"])
def test_a_file_without_ratings_is_a_visitor(saved, text):
    assert match(saved(text)) == ({}, [])


def test_a_plain_list_is_liked_and_a_no_is_no_yes(saved):
    assert match(saved("The Matrix\n7\n"))[0] == {"1": 5, "7": 5}
    assert match(saved("1\n7\n"), EVENT_SCALE) == ({"1": 1, "7": 1}, [])
    assert match(saved("1,yes\n7,No\n8,\n"), EVENT_SCALE) == ({"1": 1, "7": 0}, [])
    with pytest.raises(InputError, match="Answer yes or no"):
        match(saved("1,4\n"), EVENT_SCALE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,3\n2,five\n", "line 2: the rating 'five' of '2' is not a number"),
        ("1,3\n,4\n", "line 2: the rating has no item"),
        ("title,mark\nSeven,3\n", "names no rating. If 'mark' is one"),
        ("user,item,rating\na,1,3\nb,1,3\n,2,3\n", "line 4: the row has no user"),
    ],
)
def test_a_bad_row_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        match(saved(text))


def test_a_title_that_is_not_found_names_the_encoding(saved):
    with pytest.raises(InputError, match=r"(?s)'Брат' is not in.*taken as Windows-1251"):
        match(saved("Брат;5\n", "cp1251"))


def test_many_users_keep_their_order_and_their_latest_ratings(saved):
    rows = "zo,2,5,2024-03-01\nzo,1,4,2024-02-01\n007,x,1,\nzo,2,1,2024-01-01\nal,1,2,\nal,1,3,\n"
    people, _ = match(saved(f"user,item,rating,date\n{rows}"))
    assert people == {"zo": {"2": 5, "1": 4}, "007": {}, "al": {"1": 2.5}}
    assert (list(people), list(people["zo"])) == (["zo", "007", "al"], ["2", "1"])


def test_an_item_rated_twice_gets_the_mean():
    ratings, notes = read("matrix", "The Matrix", ratings=[2, 5])
    assert ratings == {"1": 3.5}
    assert "several ratings" in notes[0]


def test_a_note_shows_the_year_of_an_obscure_namesake(monkeypatch):
    monkeypatch.setattr(matching, "FAMILIAR", 2)
    _, notes = read("matrix", "seven", "Rocky II (1979)", "Pizza Hut (Downtown)")
    assert notes == ["me.csv, line 2: read 'seven' as Seven (a.k.a. Se7en) (1995)."]
