"""A log, a nested log and a file of users, in the ways that tools and warehouses save them."""

import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pytest

import firstrate
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_log, tarred, timeline, write, zipped

DAY = 86_400
LOG = pd.DataFrame(
    {
        "user": ["ann", "ann", "zoé"],
        "item": [7, 8, 7],
        "date": ["1970-01-02", "1970-01-03", "1970-01-03"],
        "event": ["view", "add to cart", "view"],
    }
)
EXPECTED = {
    ("ann", "7"): [(DAY, 0.5)],
    ("ann", "8"): [(2 * DAY, 1)],
    ("zoé", "7"): [(2 * DAY, 0.5)],
}
LIKED = ["add to cart"]
USERS = pd.DataFrame({"user": ["zoé", "bob", "ann"], "country": ["Österreich", "", "NA"]})


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


def in_folders(frame, save):
    """As Spark writes a table that is partitioned by its last column."""
    name = frame.columns[-1]
    return {
        f"{name}={value.replace(' ', '%20') or '__HIVE_DEFAULT_PARTITION__'}/part-0": save(
            part.drop(columns=name)
        )
        for value, part in frame.groupby(name)
    }


FORMS = {
    "CSV": lambda frame: frame.to_csv(index=False),
    "with an index": lambda frame: frame.to_csv(),
    "Excel's CSV": lambda frame: frame.to_csv(sep=";", lineterminator="\r\n").encode("cp1252"),
    "quoted tabs": lambda frame: frame.to_csv(sep="\t", index=False, quoting=1).encode("utf-16"),
    "a heading": lambda frame: "Export of May\n\n" + frame.to_csv(index=False),
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode("utf-8-sig")),
    "JSON Lines": lambda frame: json_lines(frame.to_dict("records")),
    "Parquet": lambda frame: frame.to_parquet(),
    "categories": lambda frame: frame.astype("category").to_parquet(),
    "xlsx": workbook,
    "zipped folders": lambda frame: zipped(in_folders(frame, FORMS["Parquet"])),
    "tarred folders": lambda frame: tarred(in_folders(frame, FORMS["CSV"])),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_and_its_users(tmp_path, form):
    write(tmp_path, {"users": FORMS[form](USERS)})
    keys = {"users": "users", "context": "country", "liked": {"event": LIKED}}
    data = run_log(tmp_path, FORMS[form](LOG), **keys).data
    assert timeline(data) == EXPECTED
    assert data.user_table.to_pydict() == {"user": ["ann", "zoé"], "country": ["NA", "Österreich"]}


@pytest.mark.parametrize("given", ["log", "log/*/*/*.parquet"])
def test_folders_give_times_and_kinds(tmp_path, given):
    LOG.to_parquet(tmp_path / "log", partition_cols=["date", "event"])
    result = run(tmp_path, format="events", events=given, liked={"event": LIKED})
    assert timeline(result.data) == EXPECTED


def test_a_files_own_time_goes_before_its_folders_date(tmp_path):
    write(tmp_path, {"log/date=2024-01-01/a.csv": "user,item,event_time\nann,7,5\n"})
    assert run(tmp_path, format="events", events="log").data.times.tolist() == [5]


def test_the_folder_of_a_file_that_is_named_alone_is_no_column(tmp_path):
    write(tmp_path, {"date=2024-01-01/a.csv": "user,item\nann,7\n"})
    assert run(tmp_path, format="events", events="date=2024-01-01/a.csv").data.times is None


ROWS = LOG.to_dict("records")
BY_USER = {"ann": ROWS[:2], "zoé": ROWS[2:], "bob": []}


def line(row):
    return {"product_id": row["item"], "date": row["date"], "event": row["event"]}


NESTED = {
    "records": ([{"user": row["user"], "data": line(row)} for row in ROWS], "data.event"),
    "lists of records": (
        [{"user": user, "lines": list(map(line, rows))} for user, rows in BY_USER.items()],
        "lines.event",
    ),
    "parallel lists": (
        [
            {"user": user} | {key: [row[key] for row in rows] for key in ("item", "date", "event")}
            for user, rows in BY_USER.items()
        ],
        "event",
    ),
    "lists in lists": (
        [
            {
                "user": {"id": user},
                "order": [row | {"user": None, "item": [row["item"]]} for row in rows],
            }
            for user, rows in BY_USER.items()
        ],
        "order.event",
    ),
}


def with_views(kind):
    """The types that Polars hands over."""
    if pa.types.is_struct(kind):
        return pa.struct({field.name: with_views(field.type) for field in kind})
    if pa.types.is_list(kind):
        return pa.large_list(with_views(kind.value_type))
    return pa.string_view() if kind == pa.string() else kind


def stream(records):
    table = pa.Table.from_pylist(records)
    schema = pa.schema(with_views(pa.struct(table.schema)))
    return pa.Table.from_pylist(records, schema).to_reader()


NESTED_FORMS = {
    "JSON Lines": json_lines,
    "with blank lines": lambda records: json_lines(records).replace("\n", "\r\n\r\n"),
    "ids of two kinds": lambda records: json_lines(records).replace("8", '"8"'),
    "gzip": lambda records: gzip.compress(json_lines(records).encode("utf-8-sig")),
    "Parquet": lambda records: pd.DataFrame(records).to_parquet(),
    "pandas": pd.DataFrame,
    "pandas with ids of two kinds": lambda records: pd.DataFrame(
        json.loads(json.dumps(records).replace("8", '"8"'))
    ),
    "a stream": stream,
}


@pytest.mark.parametrize("form", NESTED_FORMS)
@pytest.mark.parametrize("shape", NESTED)
def test_a_nested_log(tmp_path, shape, form):
    records, event = NESTED[shape]
    given = NESTED_FORMS[form](records)
    if isinstance(given, str | bytes):
        given = write(tmp_path, {"log": given}) / "log"
    data = firstrate.load(format="events", events=given, liked={event: LIKED})
    assert timeline(data) == EXPECTED
    assert data.card["rows_read"] == (3 if shape == "records" else 4)


@pytest.mark.parametrize("item", ["lines", "lines.product_id"])
def test_a_record_or_its_field_may_be_named(tmp_path, item):
    log = json_lines(NESTED["lists of records"][0])
    result = run_log(tmp_path, log, columns={"item": item})
    assert result.ratings.keys() == EXPECTED.keys()
    assert result.card["tables"][0]["columns"][1]["first"] == ["7", "8"]


def test_a_dot_reaches_into_a_map(tmp_path):
    maps = pa.array([{"sku": "a"}, {"page": "/"}, None], pa.map_(pa.string(), pa.string()))
    result = run_log(tmp_path, parquet(user=[1, 2, 3], more=maps), columns={"item": "more.sku"})
    assert (result.ratings, result.changed("no item")) == ({("1", "a"): 1}, 2)


def test_plain_columns_go_before_the_fields_of_records(tmp_path):
    record = {"user": "a", "sku": "b", "item": {"id": "c"}, "shop": {"date": "2020-01-01"}}
    result = run_log(tmp_path, json_lines([record]))
    assert (result.ratings, result.data.times) == ({("a", "b"): 1}, None)


@pytest.mark.parametrize(
    ("log", "item", "message"),
    [
        ('{"user": 1, "item": [1, 2], "time": [5]}', "item", "line 1: 'time' lists 1 .* lists 2"),
        ('{"user": 1, "lines": [{"a": 1}]}', "lines", "is nested, .* such as 'lines.a'"),
        ('// Export\n{"user": 1, "item": 2}', "item", "line 1: '// Export' is not one JSON object"),
        ('user,more\n1,"{""sku"": 1}"', "more.sku", "'more' holds text"),
    ],
)
def test_nesting_that_cannot_be_read_is_named(tmp_path, log, item, message):
    with pytest.raises(InputError, match=message):
        run_log(tmp_path, log, columns={"item": item})


def test_one_stream_may_hold_the_events_and_the_items():
    kinds = pa.DictionaryArray.from_arrays([0, 1], pa.array(["tea", "jam"], pa.string_view()))
    once = pa.table({"user": ["a", "b"], "item": [7, 8], "kind": kinds}).to_reader()
    data = firstrate.load(format="events", events=once, items=once)
    assert list(data.attributes.names) == ["kind=jam", "kind=tea"]
    assert data.catalogue.is_numbered
