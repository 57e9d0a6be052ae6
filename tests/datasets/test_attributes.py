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
    found = column(tmp_path, ["x", "y | X.", "", "(no genres listed)"])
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


def test_text_among_numbers_is_counted(tmp_path):
    items = "item,c\n1,2\n2,3\n3,4\n4,5\n5,about 6\n"
    result = run_table(tmp_path, ratings(5), items, attributes={"bins": 2})
    assert (result.attributes["1"], result.attributes["5"]) == ({"c=2 to 3"}, set())
    assert result.summary["columns"] == [
        ["c", "numbers in bins; stray cells, such as 'about 6': 1"]
    ]


def test_values_of_single_items_are_left_out_unless_asked_for(tmp_path):
    plots = [f"plot {number}" for number in range(150)]
    assert not any(column(tmp_path, plots))
    assert all(column(tmp_path, plots, columns=["c"]))


def test_free_text_becomes_the_words_that_items_share(tmp_path):
    plots = ["A Pirate sails the wide sea", "The pirate, in love at last", "Love is all we need"]
    plots.append("Nothing here that others have")
    assert column(tmp_path, plots) == [{"c=pirate"}, {"c=pirate", "c=love"}, {"c=love"}, set()]
    assert column(tmp_path, plots, words=1) == [set(), {"c=love"}, {"c=love"}, set()]
    assert not any(column(tmp_path, plots, words=0))


@pytest.mark.parametrize(
    "cells",
    [
        ('"[""Sci Fi"",""Café""]"', '"[""Caf\\u00e9""]"'),
        ('{"Sci Fi",Café,NULL}', "{Café}"),
        ("['Sci Fi' 'Café']", "['Café', None]"),
        ("[{'id': 1, 'name': 'Sci Fi'}, {'id': 2, 'name': 'Café'}]", "[{'id': 2, 'name': 'Café'}]"),
        ("Sci Fi, Café", "Café"),
    ],
    ids=["JSON", "PostgreSQL", "NumPy", "records", "commas"],
)
def test_lists_in_a_cell(tmp_path, cells):
    assert column(tmp_path, [*cells, "[]"]) == [{"c=Sci Fi", "c=Café"}, {"c=Café"}, set()]


def test_a_comma_stays_in_a_name(tmp_path):
    assert column(tmp_path, ["Roe, Ann", "Lee, Bo"]) == [{"c=Roe, Ann"}, {"c=Lee, Bo"}]


def test_ids_and_addresses_are_left_out_and_named(tmp_path):
    items = "item,work_id,isbn,isbn13,cover,shelfId,year\n" + "".join(
        f"{n},{500 + n},10{n}{'X' * (n == 3)},9.7801{n}e+12,https://x.org/{n},{n // 3 + 1},1990.0\n"
        for n in range(1, 6)
    )
    result = run_table(tmp_path, ratings(5), items)
    assert result.attributes["3"] == {"shelfId=2", "year=1990"}
    assert result.summary["skipped_columns"] == ["cover", "isbn", "isbn13", "work_id"]


def test_attributes_may_come_from_several_files(tmp_path):
    files = {
        "r.csv": ratings(3),
        "a/1.csv": "item,title,kind\n1,Heat,x\n",
        "a/2.csv": "item,title,kind\n2,Up,y\n",
        "tags.csv": "item,tag\n1,dark\n3,slow\n",
    }
    keys = {"format": "table", "ratings": "r.csv", "scale": (1, 5)}
    result = run(write(tmp_path, files), **keys, items=["tags.csv", "a"])
    assert result.attributes == {"1": {"kind=x", "dark"}, "2": {"kind=y"}, "3": {"slow"}}
    assert result.titles == {"1": "Heat", "2": "Up", "3": "3"}


def test_attributes_do_not_depend_on_the_ratings(tmp_path):
    items = "item,price\n" + "".join(f"{n},{n * n}\n" for n in range(1, 9))
    keys = {"sample_items": 6, "min_item_ratings": 1, "attributes": {"bins": 2, "min_items": 3}}
    few, many = (run_table(tmp_path, ratings(count), items, **keys).data for count in (5, 12))
    assert list(few.items) == list(many.items)
    assert len(few.items) == few.catalogue.listed.sum() == 6
    assert few.attributes.names == many.attributes.names
    assert (few.attributes.matrix == many.attributes.matrix).all()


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
    items = parquet(
        item=[1, 2],
        none=["", None],
        kinds=[["a", None, "b"], None],
        new=[None, True],
        more=[{"a": 1}, None],
    )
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
    assert not result.data.catalogue.listed.any()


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
