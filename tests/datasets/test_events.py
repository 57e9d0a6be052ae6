import pandas as pd
import pyarrow as pa
import pytest

from firstrate.config.datasets import Dataset
from firstrate.config.validation import validate
from firstrate.datasets.card_lines import card_lines
from firstrate.datasets.loading import load_data
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_log, tarred, timeline, write, zipped

LOG = """CustomerID,StockCode,Description,event,Quantity,timestamp
ann,1,Mug,view,1,10
ann,1,Mug,Purchase,2,20
ann,1,mug?,view,1,30
ann,2,Pen,view,1,15
,2,Pen,purchase,1,16
NULL,2,Pen,purchase,1,16
bob,2,Pen,purchase,-1,17
bob,1,Mug,cart,"1,000",18
"""
HEADER, *ROWS = LOG.splitlines(keepends=True)
SHOP = {
    "columns": {"title": "Description"},
    "keep": {"Quantity": {"min": 1}},
    "liked": {"event": ["cart", "purchase"]},
}


def events(folder, log=LOG, **keys):
    return run_log(folder, log, **keys)


def test_a_shops_log(tmp_path):
    result = events(tmp_path, **SHOP)
    assert timeline(result.data) == {
        ("ann", "1"): [(10, 0.5), (20, 1)],
        ("ann", "2"): [(15, 0.5)],
        ("bob", "1"): [(18, 1)],
    }
    assert result.titles == {"1": "Mug", "2": "Pen"}
    assert (result.data.is_events, result.data.catalogue.listed.any()) == (True, False)
    assert [result.changed(words) for words in ("guest", "keep", "repeated")] == [2, 1, 2]
    assert (result.card["rows_read"], result.card["rows_kept"]) == (8, 5)
    assert "  column 'StockCode' is the item: '1', '2'" in card_lines(result.card)


def test_by_default_every_event_is_a_success_and_times_are_optional(tmp_path):
    result = events(tmp_path, "7,1\n7,1\n8,2\n")
    assert result.ratings == {("7", "1"): 1, ("8", "2"): 1}
    assert result.data.times is None


PARTS = {
    "a.csv": HEADER + "".join(ROWS[:2]),
    "b.csv": "".join(ROWS[2:5]),
    "c/empty.csv": "",
    "c/header.csv": HEADER,
    "c/last.csv": "".join("x," + row for row in [HEADER, *ROWS[5:]]),
    "README.md": "About the log",
    "_SUCCESS": "done",
}


@pytest.mark.parametrize("given", ["[x]", "[x]/**/*.csv", ["[x]/a.csv", "[x]"], "l.zip", "l.tgz"])
def test_a_log_in_parts(tmp_path, given):
    write(tmp_path / "[x]", PARTS)
    write(tmp_path, {"l.zip": zipped(PARTS), "l.tgz": tarred(PARTS, gzipped=True)})
    parts = run(tmp_path, format="events", events=given, **SHOP)
    assert timeline(parts.data) == timeline(events(tmp_path, **SHOP).data)
    assert parts.card["tables"][0]["parts"] == 4


def test_the_card_names_every_encoding_among_the_parts(tmp_path):
    parts = {"l/1.csv": "1,a\n", "l/2.csv": "2,é\n", "l/3.csv": "3,Брат\n".encode("cp1251")}
    result = run(write(tmp_path, parts), format="events", events="l")
    assert result.card["tables"][0]["encoding"] == "Windows-1251, utf-8"


def test_parquet_parts_in_an_archive(tmp_path):
    parts = {f"{n}.parquet": parquet(user=[n], item=["x"]) for n in (1, 2)}
    result = run(write(tmp_path, {"l.zip": zipped(parts)}), format="events", events="l.zip")
    assert result.ratings == {("1", "x"): 1, ("2", "x"): 1}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"keep": {"Quantty": {"min": 1}}}, "no column 'Quantty'. Did you mean 'Quantity'"),
        ({"keep": {"event": "buy"}}, "holds no events. 8 rows did not meet `keep`"),
        ({"keep": {"event": {"min": 1}}}, "line 2: the event 'view' is not a number"),
        ({"keep": {"Quantity": {"max": 5}}}, "line 9: .* a decimal or a thousands comma"),
        ({"liked": {"event": ["buy"]}}, "liked: no event"),
    ],
)
def test_a_condition_that_does_not_fit_is_explained(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        events(tmp_path, **keys)


@pytest.mark.parametrize("scale", [None, (1, 1), (0, 1)])
def test_a_table_without_ratings_is_pointed_to_events(tmp_path, scale):
    keys = {"format": "table", "ratings": pd.DataFrame({"user": [1], "item": [2]}), "scale": scale}
    with pytest.raises(InputError, match="`format: events`"):
        load_data(validate(Dataset, keys), tmp_path, 0)


@pytest.mark.parametrize("form", [pd.DataFrame, pa.table])
def test_data_frames_load_and_leave_no_files(tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    days = pd.to_datetime(["1970-01-02 01:00+01:00", "1970-01-03 01:00+01:00"])
    ratings = form({"user": ["a", "b"], "item": [1.0, 2.0], "rating": [4, 5], "date": days})
    items = pd.DataFrame({"item": [1, "2", "x"], "genres": [["a", "b"], None, ["a"]]})
    keys = {"ratings": ratings, "items": items.set_index("item"), "scale": (1, 5, 1)}
    data = load_data(validate(Dataset, {"format": "table", **keys}), tmp_path, 0)
    assert timeline(data) == {("a", "1"): [(86_400, 4)], ("b", "2"): [(172_800, 5)]}
    assert (list(data.items), data.attributes.matrix.tolist()) == (
        ["1", "2", "x"],
        [[1, 1], [0, 0], [1, 0]],
    )
    assert not list(tmp_path.iterdir())
