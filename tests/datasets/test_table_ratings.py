import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
from datetime import datetime

import openpyxl
import pyarrow as pa
import pytest

from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_table, tarred, write, zipped

CLEAN = "user,item,rating\nann,1,3.5\nann,2,5\nzoé,1,2\n"
EXPECTED = {("ann", "1"): 3.5, ("ann", "2"): 5, ("zoé", "1"): 2}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


SHEET = [["user", "item", "rating"], ["ann", 1, 3.5], ["ann", 2, 5], ["zoé", 1, 2]]
SAVED = {
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons without a header": SEMICOLONS.partition("\n")[2],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "double colons": BODY.replace(",", "::"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final line feed": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "a title": "Ratings of 2024\n\n" + CLEAN,
    "a title with commas": "Ratings, as exported;;\n" + SEMICOLONS,
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "comments": "# user, item, and more\n" + CLEAN + "# the end\n",
    "padded cells": CLEAN.replace(",", " , ").replace("ann", '  "ann"'),
    "padded with tabs": CLEAN.replace(",", ",\t").replace("\n", "\t\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a repeated header": CLEAN.replace("zoé", "user,item,rating\nzoé"),
    "no header": BODY,
    "single quotes": "'user','item','rating'\n'ann',1,3.5\n'ann',2,5\n'zoé',1,2\n",
    "other names": 'Stars,movieId,User-ID,note\n3.5,1,ann,\n5,2,ann,"a,\nb"\n2,1,zoé\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped({"a/r.csv": CLEAN, "__MACOSX/a/._r.csv": "litter"}),
    "tar": tarred({"r.csv": CLEAN}, gzipped=True),
    "Parquet": parquet(user=["ann", "ann", "zoé"], item=[1, 2, 1], rating=[3.5, 5, 2]),
    "Parquet with float ids": parquet(
        user=pa.array(["ann", "ann", "zoé"]).dictionary_encode(),
        item=[1.0, 2.0, 1.0],
        rating=pa.array([3.5, 5, 2], pa.float32()),
    ),
    "xlsx": workbook(Notes=[["Collected in May"]], Data=[["Survey"], [], *SHEET]),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_equal_the_clean_one(tmp_path, form):
    result = run_table(tmp_path, SAVED[form])
    assert result.ratings == EXPECTED
    assert result.card["changes"] == []


def test_ids_are_text_as_written(tmp_path):
    result = run_table(tmp_path, "user,item,rating\n7,NA,1\n007,7,2\nNA,007,3\n#1,7.0,4\n")
    assert result.ratings == {("7", "NA"): 1, ("007", "7"): 2, ("NA", "007"): 3, ("#1", "7.0"): 4}


def test_integer_ids_in_parquet_join_ids_in_text(tmp_path):
    ratings = parquet(user=[1, 1], item=[10, 10**12], rating=[4, 5])
    result = run_table(tmp_path, ratings, "item,title\n10,Heat\n1000000000000,Up\n")
    assert result.titles == {"10": "Heat", "1000000000000": "Up"}


@pytest.mark.parametrize("listed", [("tt1", "tt2", "tt3"), ("001", "2", "3")])
def test_ids_that_do_not_join_are_shown(tmp_path, listed):
    items = "item,title\n" + "".join(f"{item},A\n" for item in listed)
    with pytest.raises(InputError, match=f"items.csv.*ratings have '1'.*file has '{listed[0]}'"):
        run_table(tmp_path, "user,item,rating\na,1,1\na,2,1\na,3,1\n", items)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bob,1,11", "the rating '11' is outside the scale of 0.5 to 5"),
        ("bob,1,five", "the rating 'five' is not a number"),
        ("bob,1,3.7", "the rating '3.7' lies between"),
        ("bob,1,3,5", "there are 4 cells for 3 columns"),
        (",1,3", "the row with '1' has no user id"),
        ("bob;1;3", "the row with 'bob;1;3' has no item id"),
        ('"bob,1,3\nbob,2,3', 'a cell opens with "'),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(tmp_path, row, message):
    with pytest.raises(InputError, match=f"ratings.csv, line 6: {message}"):
        run_table(tmp_path, f"{CLEAN}\n{row}\n", separator=",")
    assert [path.name for path in tmp_path.iterdir()] == ["ratings.csv"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("user,item,rating\n", "holds no ratings"),
        ("who,what,how\na,b,3\n", r"no user column among 'who', 'what', 'how'.*columns"),
        ("user,item,Rating,rating\na,b,3,4\n", "more than one rating column"),
        (b"\x89PNG\0\0", "not text"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short or damaged"),
        (b"PAR1 and no more", "cannot be read"),
        (workbook(May=SHEET, June=SHEET), "sheets 'May', 'June'.*`sheet`"),
        (workbook(Data=[*SHEET, ["bob", 1, 9]]), "sheet 'Data', row 5: the rating '9'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_one_message(tmp_path, content, message):
    with pytest.raises(InputError, match=f"ratings.csv.*{message}"):
        run_table(tmp_path, content)


def test_an_empty_rating_is_skipped_and_counted(tmp_path):
    result = run_table(tmp_path, CLEAN + "bob,3,\nbob,4,NA\n")
    assert result.ratings == EXPECTED
    assert (result.changed("empty rating"), result.card["rows_read"]) == (2, 5)
    assert (result.card["users"], result.card["items"]) == (2, 2)


def test_zero_is_a_rating_and_one_rating_is_enough(tmp_path):
    result = run_table(tmp_path, "user,item,rating\na,b,0\n", scale={"min": -2, "max": 2})
    assert result.ratings == {("a", "b"): 0}
    assert result.card["histogram"] == [[0, 1]]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("w,x,y\n" + BODY, {"columns": {"user": "w", "item": "X", "rating": "y"}}),
        ("1,ann,3.5\n2,ann,5\n1,zoé,2\n", {"columns": {"user": 2, "item": 1}}),
        (CLEAN.encode("mac_roman"), {"encoding": "mac-roman"}),
        (CLEAN.replace(",", "<>"), {"separator": "<>"}),
        (workbook(May=SHEET[:2], June=SHEET), {"sheet": "June"}),
    ],
    ids=["names", "positions", "encoding", "separator", "sheet"],
)
def test_the_config_settles_what_is_not_recognised(tmp_path, content, keys):
    assert run_table(tmp_path, content, **keys).ratings == EXPECTED


def test_one_workbook_may_hold_ratings_and_items(tmp_path):
    films = [["item", "title", "subtitled"], [1, "Heat", True], [2, "Up", False]]
    timed = [["user", "item", "rating", "date"], ["a", 2, 1, datetime(2024, 1, 2)]]
    timed += [["a", 1, 5, datetime(2024, 2, 1, 9)], ["a", 1, 2, datetime(2024, 1, 2)]]
    write(tmp_path, {"all.xlsx": workbook(Films=films, Ratings=timed)})
    scale = {"min": 1, "max": 5}
    result = run(tmp_path, format="table", ratings="all.xlsx", items="all.xlsx", scale=scale)
    assert result.ratings == {("a", "1"): 5, ("a", "2"): 1}
    assert result.attributes == {"1": {"subtitled"}, "2": set()}


def test_a_western_letter_far_into_the_file_is_decoded(tmp_path):
    filler = "".join(f"{number},The Film of the Year\n" for number in range(2, 10_000))
    items = f"item,title\n{filler}1,Hélène Müller\n".encode("cp1252")
    assert run_table(tmp_path, "a,1,3\n", items).titles == {"1": "Hélène Müller"}


def test_titles_survive_a_locale_that_is_not_utf8(tmp_path):
    code = (
        "import sys, pathlib; from helper import run_table; print(ascii(run_table("
        "pathlib.Path(sys.argv[1]), '1::19::4', b'19::Caf\\xe9: Beta (1995)::Comedy').titles))"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env = os.environ | locale | {"PYTHONPATH": os.path.dirname(__file__)}
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path], env=env, text=True)
    assert output.strip() == ascii({"19": "Café: Beta (1995)"})


@pytest.mark.parametrize("filler", [0, 10_000])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Иван", "Ольга"]),
        ("shift_jis", ["田中", "ポケモン"]),
        ("gbk", ["张三", "李四"]),
        ("euc_kr", ["김철수", "이영희"]),
    ],
)
def test_another_script_is_read_by_its_encoding(tmp_path, encoding, names, filler):
    users = [*range(filler), *names]
    content = ("user,item,rating\n" + "".join(f"{user},1,3\n" for user in users)).encode(encoding)
    assert run_table(tmp_path, content, encoding=encoding).ratings[names[0], "1"] == 3


def test_a_character_that_is_cut_at_the_end_is_not_dropped(tmp_path):
    with pytest.raises(InputError, match="is not text in utf-8"):
        run_table(tmp_path, b"rating,item,user\n1,1,zo\n2,1,zo\xc3", encoding="utf-8")


@pytest.mark.parametrize("separator", [",", ";", "\t", "::"])
def test_the_bars_of_genres_are_no_separator(tmp_path, separator):
    items = separator.join(["1", "Heat", "Action|Crime|Drama|Thriller"])
    assert run_table(tmp_path, "user,item,rating\na,1,3\n", items).titles == {"1": "Heat"}


@pytest.mark.parametrize("name", ["€5", "Jääskeläinen", "Cérémonie", "Þórður", "„Spaß“"])
def test_western_text_is_not_taken_for_another_script(tmp_path, name):
    assert run_table(tmp_path, f"{name},1,4\n".encode("cp1252")).ratings == {(name, "1"): 4}


@pytest.mark.parametrize(
    ("content", "item"),
    [
        ("user,item,rating\nAnn,std::map,4.5\n", "std::map"),
        ("User|Item|Rating\nAnn|Heat, The|4,5\n", "Heat, The"),
        ("Ratings, as exported\nuser::item::rating\nAnn::Up::4.5\n", "Up"),
    ],
)
def test_another_separator_may_be_part_of_an_id(tmp_path, content, item):
    assert run_table(tmp_path, content).ratings == {("Ann", item): 4.5}


def test_listed_ids_with_thousands_commas_are_not_dropped_in_silence(tmp_path):
    write(tmp_path, {"list.csv": '7\n8\n"1,200"\n'})
    with pytest.raises(InputError, match="ratings have '1200'; this file has '1,200'"):
        run_table(tmp_path, "user,item,rating\na,7,1\na,8,1\na,1200,1\n", item_list="list.csv")
