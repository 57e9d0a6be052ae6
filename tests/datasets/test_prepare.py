import random
from collections import Counter, defaultdict
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstrate.datasets.tabular import cells
from firstrate.errors import InputError
from tests.datasets.helper import run, run_table, write

TIMED = "user,item,rating,timestamp\n"
GRID = "user,item,rating\n" + "".join(
    f"u{user},i{item},3\n" for item in range(1, 9) for user in range(item)
)


@pytest.mark.parametrize(
    ("earlier", "later", "date_format"),
    [
        ("999999999", "1000000000", None),
        ("2024-01-31", "2024-02-01 08:00", None),
        ("2024-01-01T12:00:00+05:00", "2024-01-01T08:00:00Z", None),
        ("31/01/2024", "13/02/2024", None),
        ("2024/01/02", "2024/02/01", None),
        ("5 Mar 2023", "1 Jan 2024", None),
        ("02/01/2024", "01/02/2024", "%d/%m/%Y"),
        ("01/02/2024", "02/01/2024", "%m/%d/%Y"),
    ],
)
def test_the_latest_rating_stands(tmp_path, earlier, later, date_format):
    result = run_table(
        tmp_path, f"{TIMED}a,1,5,{later}\na,1,2,{earlier}\n", date_format=date_format
    )
    assert result.ratings == {("a", "1"): 5}
    assert result.changed("later rating") == 1


def test_without_times_the_mean_stands(tmp_path):
    result = run_table(tmp_path, "user,item,rating\na,1,2\na,1,5\n", scale={"min": 1, "max": 5})
    assert result.ratings == {("a", "1"): 3.5}
    assert (result.changed("averaged"), result.card["histogram"]) == (1, [[3.5, 1]])


def test_an_ambiguous_date_stops_only_where_it_decides(tmp_path):
    rows = f"{TIMED}a,1,2,01/02/2024\nb,1,5,02/01/2024\n"
    assert len(run_table(tmp_path, rows).ratings) == 2
    with pytest.raises(InputError, match=r"line 2: the time '01/02/2024'.*date_format"):
        run_table(tmp_path, rows.replace("b,", "a,"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["binary", "prepared", "ratings.csv"]


ROW = st.tuples(
    st.sampled_from(["7", "007", "é", "z"]),
    st.sampled_from(["1", "10", "2"]),
    st.integers(1, 5),
    st.sampled_from(["", 1, 2, 2, 3]),
)


@settings(max_examples=40)
@given(st.lists(ROW, min_size=1, max_size=25), st.integers(1, 2), st.integers(0, 9))
def test_any_order_of_rows_gives_the_plain_answer(tmp_path_factory, rows, least, seed):
    groups = defaultdict(list)
    for user, item, rating, time in rows:
        groups[user, item].append((time, rating))
    raters = Counter(item for _, item in groups)
    least = min(least, max(raters.values()))
    expected = {}
    for pair, group in groups.items():
        times = [time for time, _ in group]
        if raters[pair[1]] >= least:
            standing = [rating for time, rating in group if "" in times or time == max(times)]
            expected[pair] = pytest.approx(mean(standing), abs=1e-5)
    outputs = []
    for order in (rows, random.Random(seed).sample(rows, len(rows))):
        folder = tmp_path_factory.mktemp("order")
        items = [f"{item},T{item},a|{item}\n" for item in dict.fromkeys(row[1] for row in order)]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("firstrate.core.log.SORTED_AT_ONCE", 4)
            patch.setattr(cells, "_PENDING_TEXTS", 1)
            result = run_table(
                folder,
                TIMED + "".join(",".join(map(str, row)) + "\n" for row in order),
                "item,title,kind\n" + "".join(items),
                min_item_ratings=least,
                separator=",",
            )
        assert result.ratings == expected
        assert result.card["ratings"] + result.changed("") == len(rows) == result.card["rows_read"]
        per_user = Counter(Counter(user for user, _ in expected).values())
        assert result.card["ratings_per_user"] == sorted(map(list, per_user.items()))
        files = [*sorted(folder.glob("prepared/*.[an]*")), "binary/attributes.parquet"]
        outputs.append([(folder / name).read_bytes() for name in files])
    assert outputs[0] == outputs[1]


def test_filters_are_counted_and_drop_users_left_without_ratings(tmp_path):
    write(tmp_path, {"keep.txt": "\ufeffi1\r\ni2\r\n\r\n i3 \r\n"})
    result = run_table(tmp_path, GRID, item_list="keep.txt", min_item_ratings=2)
    assert list(result.titles) == ["i2", "i3"]
    assert (result.changed("item_list"), result.changed("min_item_ratings")) == (30, 1)
    assert result.card["users"] == 3
    assert list(result.card["checksums"]) == ["ratings.csv", "keep.txt"]


def test_the_sample_follows_the_seed_and_has_the_size_asked_for(tmp_path):
    def sample(seed):
        return tuple(run_table(tmp_path, GRID, seed=seed, sample_items=3).titles)

    samples = [sample(seed) for seed in (0, 0, 1, 2)]
    assert samples[0] == samples[1]
    assert len(set(samples)) > 1
    assert all(len(items) == 3 for items in samples)


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"sample_items": 9}, "8 or less"), ({"min_item_ratings": 9}, "No rating is left")],
)
def test_impossible_filters_are_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        run_table(tmp_path, GRID, **keys)


def test_the_demo_data(tmp_path):
    result = run(tmp_path, format="demo")
    card = result.card
    assert (card["ratings"], card["users"], card["items"]) == (100_004, 671, 9_066)
    assert card["release"] == "demo"
    assert [digest[:7] for digest in card["checksums"].values()] == ["sha256:"]
    assert result.titles["1"] == "Toy Story (1995)"
    assert result.attributes["1"] >= {"Animation", "Comedy", "1990s"}
    assert result.titles["108583"] == "108583"
