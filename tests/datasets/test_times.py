from collections import defaultdict
from datetime import UTC, date, datetime
from statistics import mean

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstrate.datasets.tabular import decoding
from tests.datasets.helper import parquet, run, run_table, timeline, write

MOMENTS = [datetime(2024, 2, 1, 9, 30, tzinfo=UTC), datetime(2024, 3, 15, 18, 5, tzinfo=UTC)]
SECONDS = [moment.timestamp() for moment in MOMENTS]


def read(folder, times, **keys):
    rows = "".join(f"u{row:04}\ti\t3\t{time}\n" for row, time in enumerate(times))
    return run_table(folder, f"user\titem\trating\ttime\n{rows}", **keys).data


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%Y%m%d%H%M%S",
        "%d/%m/%Y %H:%M",
        "%d.%m.%y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d %b %Y %H:%M",
        "%B %d, %Y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S +0000",
    ],
)
def test_ordinary_spellings(tmp_path, spelling):
    assert read(tmp_path, [it.strftime(spelling) for it in MOMENTS]).times.tolist() == SECONDS


@pytest.mark.parametrize(
    "times",
    [
        [int(SECONDS[0]), int(SECONDS[1]) * 1000],
        [int(it) * 10**9 for it in SECONDS],
        [it / 86_400 + 25_569 for it in SECONDS],
        ["2024-02-01T10:30:00+01:00", "2024-03-15 18:05"],
        ["Thu Feb 01 2024 10:30:00 GMT+0100 (CET)", SECONDS[1]],
    ],
    ids=["milliseconds", "nanoseconds", "spreadsheet days", "zones", "JavaScript"],
)
def test_units_and_zones(tmp_path, times):
    assert read(tmp_path, times).times.tolist() == SECONDS


@pytest.mark.parametrize("day", [date(1970, 1, 2), datetime(1970, 1, 2), 19700102, 86_400])
def test_typed_times(tmp_path, day):
    content = parquet(user=[1], item=[2], rating=[3], date=[day])
    assert run_table(tmp_path, content).data.times.tolist() == [86_400]


def test_one_date_far_down_settles_the_order_of_day_and_month(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BLOCK_BYTES", 64)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    assert read(tmp_path, ["02/01/1970"] * 9 + ["13/01/1970"]).times[0] == 86_400
    assert read(tmp_path, ["01/02/1970"] * 9 + ["01/13/1970"]).times[0] == 86_400


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/01/2024", "01/02/2024"], "line 3: the time '01/02/2024' may have the day or"),
        (["13/01/2024", "01/13/2024"], "is not clear"),
        (["2024-01-01", "soon"], "line 3: the time 'soon' is not clear"),
        (["08:30", "09:30"], "line 2: the time '08:30' is not clear"),
        (["5", "-5e20"], "line 3: the time '-5e20' is not clear"),
        (["2024-01-01", ""], "line 3: the row has no time"),
    ],
)
def test_data_with_unusable_times_loads_without_them(tmp_path, times, message):
    data = read(tmp_path, times)
    assert (data.times, len(data.users)) == (None, 2)
    assert message in data.card["times_problem"]


def test_a_few_rows_without_a_time_are_counted_and_left_out_of_a_replay(tmp_path):
    data = read(tmp_path, ["", *range(1, 200)])
    assert (data.card["times"]["missing"], len(data.times), len(data.dated().times)) == (
        1,
        200,
        199,
    )
    assert "1 rows have no usable time" in data.card["notes"][0]


@pytest.mark.parametrize(
    ("spelling", "strays"),
    [
        ("%Y-%m-%d", ["2099-01-01", "1970-01-01", "0000-00-00"]),
        ("%Y-%m-%d", ["2025-06-01"]),
        ("%Y%m%d", ["99991231", "0"]),
        ("%s", ["0"] * 40),
    ],
)
def test_stray_times_move_no_range(tmp_path, spelling, strays):
    days = pd.date_range("2024-01-01 12:00", periods=100).repeat(3)
    data = read(tmp_path, [*strays, *(day.to_pydatetime().strftime(spelling) for day in days)])
    span = data.card["times"]
    assert (span["first"][:10], span["last"][:10]) == ("2024-01-01", "2024-04-09")
    assert span["missing"] == len(strays)
    assert "Dated far from all the others" in data.card["notes"][0]


def test_a_slow_start_and_a_pause_hold_no_strays(tmp_path):
    days = [0, 9, 15, *range(20, 120), *range(150, 400), 440]
    assert not read(tmp_path, [1_700_000_000 + 86_400 * day for day in days]).card["times"][
        "missing"
    ]


ROW = st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.integers(1, 3), st.integers(1, 4))


@settings(max_examples=40)
@given(st.lists(ROW, min_size=1, max_size=25), st.booleans())
def test_each_value_is_known_as_it_stood_at_any_time(tmp_path_factory, rows, is_events):
    rows = [("a", "x", 3, 2), *rows]
    steps = defaultdict(lambda: defaultdict(list))
    for user, item, value, time in rows:
        steps[user, item][time].append((1 if value == 3 else 0.5) if is_events else value)
    expected = defaultdict(list)
    for pair, by_time in steps.items():
        for time, values in sorted(by_time.items()):
            before = [value for _, value in expected[pair][-1:]]
            value = max(values + before) if is_events else mean(values)
            expected[pair] += [(time, value)] if before != [value] else []
    text = "user,item,rating,time\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    keys = {"format": "table", "ratings": "r.csv", "scale": (1, 3)}
    if is_events:
        keys = {"format": "events", "events": "r.csv", "liked": {"rating": 3}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("firstrate.core.log.SORTED_AT_ONCE", 4)
        found = timeline(run(write(tmp_path_factory.mktemp("steps"), {"r.csv": text}), **keys).data)
    assert found == {
        pair: [(time, pytest.approx(value)) for time, value in values]
        for pair, values in expected.items()
    }
