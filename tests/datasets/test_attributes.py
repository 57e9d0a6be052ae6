import pytest

from firstrate.datasets import binarize
from firstrate.datasets.formats import item_tables
from firstrate.errors import InputError
from tests.datasets.helper import parquet, run, run_table, write


def ratings(count):
    return "user,item,rating\n" + "".join(f"a,{item},3\n" for item in range(1, count + 1))


def column(folder, cells, name="c", **settings):
    items = f"item\t{name}\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells, 1))
    result = run_table(folder, ratings(len(cells)), items, attributes=settings)
    return [result.attributes[str(item)] for item in range(1, len(cells) + 1)]


@pytest.mark.parametrize("cells", [("1", "0", ""), ("Yes", "no", "NA"), ("TRUE", "F", "")])
def test_flags(tmp_path, cells):
    assert column(tmp_path, cells) == [{"c"}, set(), set()]


def test_categories_and_lists(tmp_path):
    found = column(tmp_path, ["x", "y | X", "", "(no genres listed)"])
    assert found == [{"c=x"}, {"c=x", "c=y"}, set(), set()]


def test_genres_may_be_listed_with_commas(tmp_path):
    found = column(tmp_path, ["A, B", "['A', 'C']"], name="genres")
    assert found == [{"genres=A", "genres=B"}, {"genres=A", "genres=C"}]


@pytest.mark.parametrize(
    "cells", [("2.5", "3", "1,200.5", "2000", "n/a"), ("2,5 €", "3 €", "1.200,5 €", "2000 €", "")]
)
def test_numbers_become_quantile_bins(tmp_path, cells):
    low, high = {"c=2.5 to 3"}, {"c=1200.5 to 2000"}
    assert column(tmp_path, cells, bins=2) == [low, low, high, high, set()]


def test_equal_numbers_share_a_bin(tmp_path):
    found = column(tmp_path, ["2", "3", *["9"] * 6], bins=2)
    assert found == [{"c=2 to 3"}] * 2 + [{"c=9"}] * 6


def test_text_among_numbers_is_named(tmp_path):
    with pytest.raises(InputError, match="column 'c' holds numbers, but item '5' has 'about 6'"):
        column(tmp_path, ["2", "3", "4", "5", "about 6"])


def test_free_text_is_left_out_unless_asked_for(tmp_path):
    plots = [f"plot {number}" for number in range(150)]
    assert not any(column(tmp_path, plots))
    assert all(column(tmp_path, plots, columns=["c"]))


MOVIES = "1::Alpha: Beta (1995)::Comedy|Drama\n2::Up, Up (2009)::Drama\n3::Tag (2018)::\n"


def test_double_colon_items_give_genres_and_decades(tmp_path):
    result = run_table(tmp_path, ratings(4), MOVIES)
    assert result.titles == {"1": "Alpha: Beta (1995)", "2": "Up, Up (2009)"} | {
        "3": "Tag (2018)",
        "4": "4",
    }
    assert result.attributes["1"] == {"genres=Comedy", "genres=Drama", "1990s"}
    assert (result.summary["items_described"], result.summary["items"]) == (3, 4)
    assert result.summary["coverage"][0] == ["genres=Drama", 2]
    assert result.summary["mean_per_item"] == 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"decades": False}, {"genres=Comedy", "genres=Drama"}),
        ({"genres": False}, {"1990s"}),
        ({"min_items": 2}, {"genres=Drama"}),
        ({"include": ["1990s", "genres=Comedy"]}, {"1990s", "genres=Comedy"}),
        ({"columns": ["genres"]}, {"genres=Comedy", "genres=Drama"}),
    ],
)
def test_settings_choose_attributes(tmp_path, settings, expected):
    assert run_table(tmp_path, ratings(3), MOVIES, attributes=settings).attributes["1"] == expected


@pytest.mark.parametrize("settings", [{"columns": ["genre"]}, {"include": ["genres=drama"]}])
def test_a_misspelled_choice_gets_a_suggestion(tmp_path, settings):
    with pytest.raises(InputError, match="Did you mean 'genres"):
        run_table(tmp_path, ratings(3), MOVIES, attributes=settings)


@pytest.mark.parametrize(
    ("items", "keys"),
    [
        ("item,attribute\n1,dark\n1,slow\n2,dark\n2,dark\n", {}),
        ("item;tag;relevance\n1;dark;0,7\n1;slow;0,5\n2;dark;1\n2;slow;0,49\n", {}),
        (
            "item,k,w,note\n1,dark,0.7,\n1,slow,0.8,\n2,dark,0.7,\n2,slow,0.6,\n",
            {"columns": {"attribute": "k", "weight": "w"}, "attributes": {"threshold": 0.7}},
        ),
    ],
)
def test_a_long_table(tmp_path, items, keys):
    result = run_table(tmp_path, ratings(2), items, **keys)
    assert result.attributes == {"1": {"dark", "slow"}, "2": {"dark"}}
    assert result.summary["kind"] == "table"


def test_parquet_items_with_lists_and_gaps(tmp_path):
    items = parquet(item=[1, 2], none=["", None], kinds=[["a", "b"], None], new=[None, True])
    assert run_table(tmp_path, ratings(2), items).attributes == {
        "1": {"kinds=a", "kinds=b"},
        "2": {"new"},
    }


def test_values_that_look_like_column_names_make_no_header(tmp_path):
    result = run_table(tmp_path, "user,item,rating\na,x,3\n", "id,form,kind\nx,Feature,Movie\n")
    assert result.attributes == {"x": {"form=Feature", "kind=Movie"}}


def test_the_item_column_may_be_named_for_the_items_file_alone(tmp_path):
    result = run_table(tmp_path, ratings(1), ",code,name\n0,1,Heat\n", columns={"item": "code"})
    assert (result.titles, result.attributes) == ({"1": "Heat"}, {"1": set()})


def test_one_table_may_hold_ratings_and_items(tmp_path):
    write(tmp_path, {"all.csv": "user,item,rating,title,kind\na,1,3,Heat,x|y\nb,1,4,Heat,x|y\n"})
    scale = {"min": 1, "max": 5}
    result = run(tmp_path, format="table", ratings="all.csv", items="all.csv", scale=scale)
    assert result.attributes == {"1": {"kind=x", "kind=y"}}


def test_an_item_that_contradicts_itself_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 4: the item '1' is listed again.*line 2"):
        run_table(tmp_path, ratings(1), "item,a,b\n1,x,y\n1,x,y\n1,x,z\n")


def test_without_items_there_are_no_attributes(tmp_path):
    result = run_table(tmp_path, ratings(2))
    assert result.attributes == {"1": set(), "2": set()}
    assert (result.summary["kind"], result.summary["coverage"]) == ("none", [])


def test_too_many_attributes_are_refused(tmp_path):
    values = "|".join(f"v{number}" for number in range(binarize.MAX_ATTRIBUTES + 1))
    with pytest.raises(InputError, match=r"10,001 attributes.*limit"):
        column(tmp_path, [values, values])


def test_too_many_columns_are_refused(tmp_path):
    header = ",".join(f"c{number}" for number in range(item_tables.MAX_COLUMNS + 1))
    with pytest.raises(InputError, match=r"10,002 columns.*limit"):
        run_table(tmp_path, ratings(1), f"item,{header}\n1\n")
