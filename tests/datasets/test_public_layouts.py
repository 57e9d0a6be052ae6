"""Files in the shapes of the field's public data sets, and the manual's configs for them."""

import gzip
import json
import re
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
import yaml

from firstrate.datasets.card_lines import card_lines
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_table, write

MANUAL = (Path(__file__).parents[2] / "docs" / "data.md").read_text("utf-8")
BLOCKS = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
CONFIGS = {name: keys for block in BLOCKS for name, keys in block["datasets"].items()}


def json_lines(*records):
    return gzip.compress("\n".join(map(json.dumps, records)).encode())


def test_amazon_reviews(tmp_path):
    review = {"title": "Five Stars", "images": [], "asin": "B1", "user_id": "U", "timestamp": 1e12}
    product = {"main_category": "Toys", "average_rating": 4.5, "details": {"a": 1}, "store": None}
    files = {
        "Video_Games.jsonl.gz": json_lines(
            review | {"rating": 5.0, "parent_asin": "007"}, review | {"rating": 2, "parent_asin": 8}
        ),
        "meta_Video_Games.jsonl.gz": json_lines(
            *(
                product | {"title": f"Game {n}", "parent_asin": n, "categories": ["PC", n]}
                for n in ["007", "8", *map(str, range(20, 40))]
            )
        ),
    }
    result = run(write(tmp_path, files), **CONFIGS["amazon"])
    assert result.ratings == {("U", "007"): 5, ("U", "8"): 2}
    assert (result.titles["007"], result.attributes["007"]) == ("Game 007", {"categories=PC"})
    assert result.data.times.tolist() == [1e9, 1e9]


def test_book_crossing(tmp_path):
    titles = [f"Book {n}" for n in range(2000)]
    titles[1500:1502] = r"The Word \"Salt\"", r"El Jardín (\"Mill\" Series); Two"
    books = '"ISBN";"Book-Title";"Book-Author";"Year-Of-Publication";"Publisher"\n' + "".join(
        f'"0{n}X";"{title}";"Ann Roe";"1999";"Dune &amp; Sons"\n' for n, title in enumerate(titles)
    )
    ratings = '"User-ID";"ISBN";"Book-Rating"\n"1";"01500X";"7"\n"1";"01501X";"9"\n"2";"01X";"0"\n'
    write(tmp_path, {"BX-Book-Ratings.csv": ratings, "BX-Books.csv": books.encode("latin-1")})
    result = run(tmp_path, **CONFIGS["books"])
    assert list(result.titles.values()) == ['The Word "Salt"', 'El Jardín ("Mill" Series); Two']
    assert (result.ratings["1", "01501X"], result.changed("`unrated`")) == (9, 1)
    with pytest.raises(InputError, match=r"'0' is outside.* set `unrated: \[0\]`\.$"):
        run(tmp_path, **CONFIGS["books"] | {"unrated": []})


def test_recbole(tmp_path):
    files = {
        "ml-100k.inter": "user_id:token\titem_id:token\trating:float\ttimestamp:float\n"
        "1\t2\t3\t9\n",
        "ml-100k.item": "item_id:token\tmovie_title:token_seq\trelease_year:token\t"
        "class:token_seq\n2\tSalt Roads\t1995\tAction Comedy\n",
    }
    result = run(write(tmp_path, files), **CONFIGS["recbole"])
    assert (result.ratings, result.titles) == ({("1", "2"): 3}, {"2": "Salt Roads"})
    assert result.attributes == {"2": {"class=Action", "class=Comedy", "release_year=1995"}}


def test_a_shop(tmp_path):
    header = "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,CustomerID\n"
    files = {
        "exports/1.csv": f"{header}1,85A,MUG,6,12/1/2010 8:26,17\n2,85A,MUG,1,12/1/2010 9:00,\n",
        "exports/2.csv": f"{header}C3,71,PEN,-1,12/13/2010 8:26,17\n4,9,INK,1,12/13/2010 9:00,17\n",
    }
    result = run(write(tmp_path, files), **CONFIGS["shop"])
    assert result.titles == {"85A": "MUG", "9": "INK"}
    assert result.card["times"]["first"] == "2010-12-01T08:26:00Z"


def test_a_reviews_headline_is_not_its_item_or_its_title(tmp_path):
    table = "rating,title,{},user_id\n1,One Star,B1,a\n2,Two Stars,B1,b\n1,One Star,B2,b\n"
    assert run_table(tmp_path, table.format("parent_asin")).titles == {"B1": "B1", "B2": "B2"}
    with pytest.raises(InputError, match="either 'title' or 'offer_id' could be the item"):
        run_table(tmp_path, table.format("offer_id"))


def test_a_guess_by_position_is_shown_and_checked_against_the_items(tmp_path):
    item_first = "B1,ann,1.0,1400000000\nB1,bob,2.0,1400000000\n"
    assert card_lines(run_table(tmp_path, item_first).card)[1:3] == [
        "ratings.csv (utf-8, no header, so read by position):",
        "  column 1 is the user: 'B1'",
    ]
    with pytest.raises(InputError, match=r"Write `columns: \{item: 1, user: 2\}`"):
        run_table(tmp_path, item_first, "item,title\nB1,Mug\n")


@pytest.mark.parametrize("content", ["0,1,2\n7,3,5\n7,4,4\n", ",0,1,2\n0,7,3,5\n1,7,4,4\n"])
def test_pandas_numbered_header_is_no_rating(tmp_path, content):
    assert run_table(tmp_path, content).ratings == {("7", "3"): 5, ("7", "4"): 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,rating\n7.65612E+16,1,5\n", r"'7.65612E\+16': long numbers that were rounded"),
        ("4,1.5,2,3.5,99,1\n3,99,2,4,99,1\n", "looks like a matrix"),
        ("user,Heat,Up\nann,4,\n", "A matrix with a column for each item"),
        ("user,item,rating\n1,2,2258\n", "Counts, such as plays, need `format: events`"),
        ("user,item,rating\n1,2,-1\n", r"set `unrated: \[-1\]`"),
        ("user,item,rating\n1,2,4.28\n", "`step: any`"),
        ('[\n {"user": 1}\n]', "one object a line"),
    ],
)
def test_a_table_of_another_kind_is_told_so(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        run_table(tmp_path, content)


def test_continuous_ratings_keep_their_values_and_get_a_binned_histogram(tmp_path):
    rows = "".join(f"{n}\t1\t{1 + n / 25 + 1 / 300:.10f}\n" for n in range(100))
    result = run_table(tmp_path, rows, scale={"min": 1, "max": 5, "step": "any"})
    assert result.ratings["1", "1"] == 1.04333
    assert [count for _, count in result.card["histogram"]] == [5] * 20


def test_hours_of_play_among_purchases(tmp_path):
    rows = "".join(f'{n},"Moss, The",purchase,1.0,0\n{n},"Moss, The",play,21.5,0\n' for n in "12")
    keys = {"columns": {"user": 1, "item": 2, "rating": 4}, "scale": (0, 1000, 0.1)}
    counts, kinds = run_table(tmp_path, rows, **keys).card["notes"]
    assert "`format: events`" in counts and "`keep`" in kinds
    result = run_table(tmp_path, rows, **keys, keep={3: ["play"]})
    assert result.ratings == {("1", "Moss, The"): 21.5, ("2", "Moss, The"): 21.5}


def test_parquet_with_uuids_and_booleans(tmp_path):
    users = pa.array([uuid.UUID(int=7).bytes] * 2, pa.uuid())
    result = run_table(
        tmp_path, parquet(user=users, item=[1, 2], rating=[True, False]), scale=(0, 1)
    )
    assert result.ratings == {(str(uuid.UUID(int=7)), "1"): 1, (str(uuid.UUID(int=7)), "2"): 0}


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(1, 3, name="item"), pd.Index(["1", "2"], name="item")]
)
def test_parquet_with_ids_in_the_index(tmp_path, index):
    items = pd.DataFrame({"title": ["Heat", "Up"]}, index).to_parquet()
    assert run_table(tmp_path, "a,1,3\na,2,3\n", items).titles == {"1": "Heat", "2": "Up"}


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1251", ["Брат", "Ирония судьбы", "Служебный роман"]),
        ("cp1250", ["Człowiek z żelaza", "Dzień świra", "Popiół i diament"]),
        ("cp1254", ["Babam ve Oğlum", "K\u0131ş Uykusu", "Eşk\u0131ya"]),
        ("cp1252", ["Amélie", "La vita è bella", "El laberinto del año"]),
    ],
)
def test_each_file_has_its_own_encoding(tmp_path, encoding, titles):
    items = "item;title\n" + "".join(f"{n};{title}\n" for n, title in enumerate(titles))
    ratings = "".join(f"zoé,{n},3\n" for n in range(3))
    for keys in ({}, {"encoding": {"items": encoding}}):
        result = run_table(tmp_path, ratings, items.encode(encoding), **keys)
        assert (list(result.titles.values()), list(result.data.users)) == (titles, ["zoé"])
        assert result.card["tables"][1]["encoding"].endswith(encoding[2:])
