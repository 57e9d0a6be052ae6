"""`keep` and `liked`: values that do not count, ranges of dates, and empty cells."""

import json
from datetime import UTC, date, datetime

import pandas as pd
import pytest
import yaml

from firstrate.config.datasets import Dataset
from firstrate.config.validation import validate
from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.datasets.reading import Reading
from firstrate.datasets.tabular import decoding
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run_log

MOMENTS = [datetime(2011, *day, 9, tzinfo=UTC) for day in [(1, 2), (2, 1), (2, 3), (3, 25)]]
SHOP = pd.DataFrame({"user": "ann", "item": ["a", "b", "POST", "d"], "date": MOMENTS})


def kept(folder, log, keep, **keys):
    return set(run_log(folder, log, keep=yaml.safe_load(keep), **keys).titles)


@pytest.mark.parametrize(
    ("keep", "items"),
    [
        ("{item: {not: [post, d]}}", "ab"),
        ("{item: {not: POST}, date: {min: 2011-02-01}}", "bd"),
        ("{date: {max: 2011-02-01}}", "ab"),
        ("{date: {max: 2011-02-01 08:59:59}}", "a"),
        ("{date: {min: '2011-02-01T10:00+01:00', max: '2011-02-02'}}", "b"),
    ],
)
@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "seconds", "typed"]
)
def test_not_and_ranges_of_dates(tmp_path, monkeypatch, keep, items, spelling):
    monkeypatch.setattr(decoding, "FIRST_BLOCK_BYTES", 20)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 20)
    if spelling == "seconds":
        log = SHOP.assign(date=[moment.timestamp() for moment in MOMENTS]).to_csv()
    else:
        log = SHOP.to_parquet() if spelling == "typed" else SHOP.to_csv(date_format=spelling)
    assert kept(tmp_path, log, keep) == set(items)


def test_the_order_of_day_and_month_holds_for_later_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BLOCK_BYTES", 20)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 20)
    log = SHOP[::-1].to_csv(date_format="%m/%d/%Y %H:%M")
    assert kept(tmp_path, log, "{date: {max: 2011-01-31}}") == {"a"}


def test_dates_that_are_not_clear_decide_nothing(tmp_path):
    log, keep = "user,item,paid\nann,a,01/02/2011\nann,b,02/01/2011\n", "{paid: {min: 2011-02-01}}"
    with pytest.raises(InputError, match=r"line 2: .* may have the day or the month first"):
        kept(tmp_path, log, keep)
    assert kept(tmp_path, log, keep, date_format="%d/%m/%Y") == {"a"}
    with pytest.raises(InputError, match="line 3: the time 'soon' is not clear"):
        kept(tmp_path, "user,item,paid\nann,a,2011-03-01\nann,b,soon\n", keep)


def test_an_empty_cell_is_in_no_range_and_not_goes_before_one(tmp_path):
    log = "user,item,n,paid\na,a,1,2011-01-01\nb,b,,\nc,c,free,2011-01-01\nd,d,3,2011-01-01\n"
    assert kept(tmp_path, log, "{n: {min: 1, not: [free, 3]}}") == {"a"}
    assert kept(tmp_path, log, "{n: {not: [3]}}") == {"a", "b", "c"}
    assert kept(tmp_path, log, "{paid: {min: 2011-01-01}}") == {"a", "c", "d"}


@pytest.mark.parametrize(
    "condition", [{"min": "May"}, {"min": 1, "max": date(2011, 1, 1)}, {"nor": [1]}]
)
def test_a_condition_of_no_known_form_is_refused(condition):
    with pytest.raises(InputError, match=r"keep\.date: (give a list|a range of dates)"):
        validate(Dataset, {"format": "events", "events": "log.csv", "keep": {"date": condition}})


def test_a_model_carries_the_conditions_to_peoples_rows(tmp_path):
    keep = {"item": {"not": ["POST"]}, "user": {"not": ["bob"]}}
    liked = {"date": {"min": date(2011, 2, 1)}}
    stored = json.dumps(run_log(tmp_path, SHOP.to_csv(), keep=keep, liked=liked).data.reading)
    rows = read_own_ratings(SHOP, Reading(**json.loads(stored))).rows
    assert rows[["item", "rating"]].to_numpy().tolist() == [
        ["a", "0.5"],
        ["b", "1.0"],
        ["", ""],
        ["d", "1.0"],
    ]
    assert "bob" not in stored


ORDERS = {
    "user": ["ann"] * 4 + ["bob"] * 2,
    "item": list("abcdef"),
    "time": [1, 1, 2, 2, 2, 2],
    "status": ["paid", None, "refunded", None, "paid", None],
}


@pytest.mark.parametrize("keep", ["{status: [paid]}", "{status: {not: [refunded]}}"])
def test_a_column_that_only_an_orders_first_line_fills_stops(tmp_path, keep):
    with pytest.raises(InputError, match=r"'status' is empty in 3 rows.*fill the column down"):
        kept(tmp_path, parquet(**ORDERS), keep)


def test_each_way_out_of_that_stop(tmp_path):
    assert kept(tmp_path, pd.DataFrame(ORDERS).ffill().to_csv(), "{status: paid}") == set("abef")
    assert kept(tmp_path, parquet(**ORDERS), "{status: [paid, '']}") == set("abdef")
    assert kept(tmp_path, parquet(**ORDERS), "{status: {not: [refunded, '']}}") == set("ae")


def test_empty_cells_in_events_of_their_own_are_dropped(tmp_path):
    log = parquet(**ORDERS | {"time": list(range(6))})
    assert kept(tmp_path, log, "{status: paid}") == set("ae")
