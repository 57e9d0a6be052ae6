"""Logs that would give a wrong result without a word, if they were read naively."""

import json
import sqlite3
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import firstrate
from firstrate.datasets.card_lines import card_lines
from firstrate.datasets.tabular import decoding
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_log, run_table, timeline, write


@pytest.fixture(params=[1, 3], ids=["one thread", "three threads"])
def threads(request):
    before = pa.cpu_count()
    pa.set_cpu_count(request.param)
    yield
    pa.set_cpu_count(before)


def plays(titles, separator="\t"):
    rows = [["user", "item", "title"], *([f"u{n}", f"i{n}", t] for n, t in enumerate(titles))]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("block", [8, 40, 4000])
@pytest.mark.parametrize(
    "titles",
    [
        ['"Open Road', "Two", "Three", 'Long Cut 7"', "Five"],
        ["One", '"Open Road', 'Long Cut 7"'],
        ['"Open', '"Blue" Morning', 'A 12" Mix', '"Shut'],
        ["One", "Two", '"'],
    ],
)
def test_a_stray_quote_between_tabs_is_text(tmp_path, monkeypatch, titles, block):
    monkeypatch.setattr(decoding, "FIRST_BLOCK_BYTES", block)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    assert list(run_log(tmp_path, plays(titles)).titles.values()) == titles


@pytest.mark.parametrize("separator", ",\t")
def test_a_properly_quoted_cell_may_hold_lines_and_separators(tmp_path, separator):
    titles = ['"Fine.\n2 cups, sifted, or so"', '"A\tB\n\tC"', '"Say ""no"""']
    result = run_log(tmp_path, plays(titles, separator))
    assert list(result.titles.values()) == ["Fine. 2 cups, sifted, or so", "A B C", 'Say "no"']
    assert result.card["notes"] == []


def test_a_stray_quote_between_commas_stops_at_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 3: a cell opens .* swallow the rows"):
        run_log(tmp_path, plays(["One", '"Open Road', "Three", 'Long Cut 7"'], ","))


def test_a_quoted_cell_over_uneven_rows_is_pointed_out(tmp_path):
    log = 'user,item,title\nu1,a,"Open\nu2,b\nu3,c\nu4,d,Cut 7"\n'
    assert "runs from line 2 to 5" in run_log(tmp_path, log).card["notes"][0]


@pytest.mark.parametrize("word", ["NA", "<NA>", "undefined", "Anonymous", "(not set)", "null"])
def test_a_placeholder_is_no_user_and_no_item(tmp_path, word):
    result = run_log(tmp_path, f"user,item\nann,a\n{word},a\nann,{word}\n{word},{word}\n,\n")
    assert result.ratings == {("ann", "a"): 1}
    assert (result.changed("guest"), result.changed("no item"), result.card["rows_read"]) == (
        2,
        1,
        4,
    )


def test_an_id_with_a_tenth_of_a_large_log_is_pointed_out(tmp_path):
    rows = "".join(f"{'-1' if n % 5 == 0 else n},{n % 50}\n" for n in range(1000))
    card = run_log(tmp_path, "visitorid,item\n" + rows).card
    assert "  column 'visitorid' has this user most often: '-1'" in card_lines(card)
    [note] = card["notes"]
    assert "user has 20% of the rows" in note and "-1" not in note
    keep = {"visitorid": {"not": -1}}
    assert run_log(tmp_path, "visitorid,item\n" + rows, keep=keep).card["notes"] == []


def headerless(row):
    values = (
        {"n": n + 1, "user": f"u{n // 4}", "item": 500 + n % 7, "kind": n % 7 % 3}
        | {"time": 1_700_000_000 + n, "day": f"2024-01-{n + 1:02}T10:00:00Z"}
        for n in range(24)
    )
    return "".join(row.format(**one) + "\n" for one in values)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{user},{day},{item}", "column 2 would be the item, but it holds times"),
        ("{time},{user},{item}", "column 1 would be the user, but it holds times"),
        ("{user},{item},{kind},pv,{time}", "column 3 would be the time, but column 5 looks"),
        ("{user},{item},{kind}", "column 3 would be the time, but its numbers recur"),
        ("{n},{user},{day},N{item} N50{kind} N{n}", "counts the rows.*column 4 hold lists"),
        ("B000000{item},{user},{time}", r"ids of items.*\{item: 1, user: 2\}"),
        ("0306406152,{user},{time}", r"ids of items.*\{item: 1, user: 2\}"),
    ],
)
def test_data_that_speaks_against_the_usual_order_stops(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        run_log(tmp_path, headerless(row))


@pytest.mark.parametrize("time", ["{time}", "{day}", "{n}", "{time},{kind}"])
def test_the_usual_order_needs_no_header(tmp_path, time):
    data = run_log(tmp_path, headerless("{user},{item}," + time)).data
    assert (len(data.users), len(data.items), len(set(data.times))) == (6, 7, 24)


def test_a_counter_may_start_again_for_each_user(tmp_path):
    rows = "".join(f"u{n // 4},i{n},{n % 4}\n" for n in range(24))
    assert set(run_log(tmp_path, rows).data.times) == {0, 1, 2, 3}


def test_naming_the_ids_leaves_a_category_out(tmp_path):
    result = run_log(tmp_path, headerless("{user},{item},{kind}"), columns={"user": 1, "item": 2})
    assert result.data.times is None
    assert "Column 3 is not taken as the time" in result.card["notes"][0]


@pytest.mark.parametrize(
    ("log", "shown"),
    [
        ("B1,ann\n", "column 1 is the user: 'B1'"),
        ("visitor,sku\nann,a\n", "column 'sku' is the item: 'a'"),
        ("user_id,Item\nann,a\n", ""),
    ],
)
def test_load_shows_its_guesses(tmp_path, capsys, log, shown):
    firstrate.load(format="events", events=write(tmp_path, {"log.csv": log}) / "log.csv")
    printed = capsys.readouterr().err
    assert shown in printed and bool(printed) == bool(shown)


@pytest.mark.parametrize(
    "cells",
    [["N1 N2 N3", "N2 N4"], ["tea|milk", "milk|jam|tea"], ["[1, 2]", "[3]"], ["1,2", "2,3,1"]],
)
def test_lists_in_text_cells_are_named(tmp_path, cells):
    with pytest.raises(InputError, match="the item cells hold lists, such as"):
        run_log(tmp_path, pd.DataFrame({"user": [1, 2], "item": cells}).to_csv(index=False))


@pytest.mark.parametrize(
    "ids",
    [["1|2", "2|1"], ["Up 2", "2 Guns Up"], ["Heat, The", "Fly, The, II"], ["{A-1}", "{B-2}"]],
)
def test_titles_and_ids_of_several_parts_are_no_lists(tmp_path, ids):
    assert set(run_log(tmp_path, parquet(user=[1, 2], item=ids)).titles) == set(ids)


@pytest.mark.parametrize(
    ("time", "keys"),
    [
        ("2021-01-24 10:00:00 PST", {}),
        ("2021-01-24 19:00:00 CET", {}),
        ("2021-01-24 18:00:00 UTC", {}),
        ("2021-01-24 18:00:00 +0000 UTC", {}),
        ("2021-01-24 23:30:00.000 +0530 IST", {}),
        ("2021-01-24T19:00:00+01:00[Europe/Paris]", {}),
        ("Sun Jan 24 13:00:00 EST 2021", {}),
        ("1/24/2021 10:00 AM PST", {}),
        ("24 JAN 2021 6:00 PM", {}),
        ("24.01.2021 10:00 PST", {"date_format": "%d.%m.%Y %H:%M %Z"}),
        ("2021-01-25 03:00 Asia/Tokyo", {"date_format": "%Y-%m-%d %H:%M %Z"}),
        ("2021-01-24 18:00 IST", {"date_format": "%Y-%m-%d %H:%M IST"}),
    ],
)
def test_a_zones_name_gives_its_offset(tmp_path, time, keys):
    data = run_log(tmp_path, f"user,item,time\na,b,{time}\n", **keys).data
    assert data.times.tolist() == [datetime(2021, 1, 24, 18, tzinfo=UTC).timestamp()]


@pytest.mark.parametrize("zone", ["IST", "CST", "XYZ", "Asia/Tokyo"])
def test_a_zone_that_is_not_clear_is_named(tmp_path, zone):
    log = f"user,item,time\na,b,2021-01-24 10:00 UTC\na,c,2021-01-24 10:00 {zone}\n"
    with pytest.raises(InputError, match=f"line 3: .* has the zone {zone}"):
        run_log(tmp_path, log)


@pytest.mark.parametrize("order", ["big", "little"])
def test_binary_ids_stay_apart(tmp_path, order):
    users = [n.to_bytes(8, order) for n in range(300)] + [b"ann", b"ann ", b" ann"]
    data = run_log(tmp_path, parquet(user=users, item=["a"] * len(users))).data
    assert len(data.users) == len(users) and "ann" in data.users


def test_periods_are_the_times_at_which_they_start():
    months = pd.PeriodIndex(["1970-02", "1970-03"], freq="M")
    frame = pd.DataFrame({"user": "a", "item": ["x", "y"], "date": months})
    # As Arrow reads them from Parquet before pandas has told it of periods.
    notes = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    bare = pa.table(frame[["user", "item"]]).append_column(
        pa.field("date", pa.int64(), metadata=notes), [[1, 2]]
    )
    for given in frame, bare:
        data = firstrate.load(format="events", events=given)
        assert data.times.tolist() == [31 * 86_400, 59 * 86_400]


@pytest.mark.filterwarnings("error:Skipped")
@pytest.mark.parametrize(("first", "kind"), [(1, np.float32), (2**63 + 1, np.uint64)])
def test_ids_of_any_number_type_are_known_when_serving(first, kind):
    ids = np.array([first, first + 1], kind)
    log = pd.DataFrame({"user": [1, 1, 2], "item": ids[[0, 1, 0]]})
    model = firstrate.fit("popular", firstrate.load(format="events", events=log))
    with_gap = pa.table({"user": [1, 1], "item": pa.array(ids, mask=np.array([False, True]))})
    for listed in model.recommend(ids[:1], n=1), model.recommend_many(with_gap, n=1):
        assert list(map(int, listed["item"])) == [first + 1]


PROPERTIES = "item,property,{}\na,colour,red|blue\na,size,7\nb,colour,red\nb,size,\n"


@pytest.mark.parametrize(
    ("header", "columns"), [("value", {}), ("Wert", {"attribute": "property", "value": "Wert"})]
)
def test_a_table_of_properties_and_values(tmp_path, header, columns):
    result = run_table(tmp_path, "u,a,1\nu,b,1\n", PROPERTIES.format(header), columns=columns)
    assert result.attributes == {"a": {"colour=red", "colour=blue", "size=7"}, "b": {"colour=red"}}


def test_a_long_tables_other_columns_are_said_to_be_unused(tmp_path):
    items, columns = PROPERTIES.format("Wert"), {"attribute": "property"}
    card = run_table(tmp_path, "u,a,1\nu,b,1\n", items, columns=columns).card
    assert "  column 'Wert' is not used: 'red|blue', '7', 'red'" in card_lines(card)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"columns": {"weight": "n"}}, "'columns.weight' has no meaning without `items`"),
        ({"columns": {"attribute": "n"}}, "'columns.attribute' has no meaning without `items`"),
        ({"columns": {"weight": "n"}, "items": "items.csv"}, "columns.weight: .* beside a column"),
        ({"attributes": {"bins": 3}}, "'attributes.bins' has no meaning without `items`"),
        ({"attributes": {"genome": False}, "items": "items.csv"}, "for format 'events'"),
        ({"sheet": "May"}, "sheet: it has no use"),
        ({"items_sheet": "May", "items": "items.csv"}, "items_sheet: it has no use"),
        ({"date_format": "%Y"}, "date_format: it has no use"),
        ({"encoding": {"items": "cp1251"}}, "encoding.items: it has no use"),
        ({"separator": ";"}, "separator: it has no use"),
    ],
)
def test_a_key_without_a_use_is_refused(tmp_path, monkeypatch, keys, message):
    log = json.dumps({"user": 1, "item": "a", "n": 3})
    monkeypatch.chdir(write(tmp_path, {"log.jsonl": log, "items.csv": parquet(item=["a"], n=[1])}))
    with pytest.raises(InputError, match=message):
        firstrate.load(format="events", events="log.jsonl", **keys)


def test_a_database_is_called_one(tmp_path):
    connection = sqlite3.connect(tmp_path / "shop.db")
    connection.execute("create table log (user, item)")
    connection.close()
    with pytest.raises(InputError, match=r"shop\.db is a SQLite database"):
        run(tmp_path, format="events", events="shop.db")


@pytest.mark.usefixtures("threads")
def test_many_blocks_keep_their_order_and_their_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BLOCK_BYTES", 30)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 30)
    rows = [f'u{n},a,{n},"one\ntwo"\n' if n % 7 else f"u{n},a,{n},\n" for n in range(60)]
    log = "user,item,time,remark\n" + "".join(rows)
    assert timeline(run_log(tmp_path, log).data) == {(f"u{n}", "a"): [(n, 1)] for n in range(60)}
    with pytest.raises(InputError, match=f"line {len(log.splitlines()) + 1}: there are 5 cells"):
        run_log(tmp_path, log + "u,a,1,2,3\n")
