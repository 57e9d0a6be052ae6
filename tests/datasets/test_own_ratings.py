import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.datasets.tabular.cells import number
from firstrate.errors import InputError
from tests.datasets.helper import parquet, write


def read(folder, content):
    own = read_own_ratings(write(folder, {"mine.csv": content}) / "mine.csv")
    rows = own.rows.assign(line=own.lines)
    return [(it.line, it.item, number(it.rating)) for it in rows.itertuples() if it.rating]


@pytest.mark.parametrize(
    "content",
    [
        'item,rating\n"Matrix, The",4.5\nAmélie,3\n',
        "Matrix, The, 4.5\nAmélie, 3",
        "My films\n\nTitle,Stars\nMatrix, The,4.5,\nHeat,\nAmélie,3\n",
        "rating,title\n4.5,Matrix, The\n3,Amélie\n",
        "title,minutes,rating,note\nMatrix, The,136,4.5,good\nAmélie,122,3\n",
        "Matrix, The;4,5\r\nAmélie;3\r\n".encode("cp1252"),
        "Matrix, The\t4.5\nAmélie\t3\n",
        "Matrix, The | 4.5\nAmélie | 3\n",
        parquet(title=["Matrix, The", "Amélie"], rating=[4.5, 3]),
    ],
    ids=range(9),
)
def test_typed_files(tmp_path, content):
    assert [row[1:] for row in read(tmp_path, content)] == [("Matrix, The", 4.5), ("Amélie", 3)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("007,5\n\n12,1\n", [(1, "007", 5), (3, "12", 1)]),
        ("Scary Movie 4\nUp 3.5\n", [(1, "Scary Movie", 4), (2, "Up", 3.5)]),
        ("Film (1965),4\n", [(1, "Film (1965)", 4)]),
        ("20,000 Leagues, 4\n", [(1, "20,000 Leagues", 4)]),
        ("Heat;4,5\nUp;3,5\n", [(1, "Heat", 4.5), (2, "Up", 3.5)]),
        ("Heat;4,5\n", [(1, "Heat", 4.5)]),
    ],
)
def test_lines_ids_and_odd_titles(tmp_path, content, expected):
    assert read(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Up,3\nHeat,4,5\n", "line 2: 'Heat,4,5' can be read in two ways"),
        ("Heat 4\nUp,3\n", "line 1: 'Heat 4' has no rating"),
        ("mark,rating\nUp,3\n", "line 1: the header"),
        ("title,stars,stars\nUp,3,4\n", r"more than one rating column .* Rename one\.$"),
    ],
)
def test_doubt_is_reported(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


TITLES = ["Heat", "318", "Matrix, The (1999)", "I, Robot", "Good, the Bad, the Ugly", "Se7en"]


@given(
    st.lists(st.tuples(st.sampled_from(TITLES), st.integers(1, 10)), min_size=1, max_size=6),
    st.sampled_from([",", ", ", ";", "\t"]),
    st.booleans(),
)
def test_unquoted_titles_come_back(tmp_path_factory, rows, separator, has_header):
    lines = [f"{title}{separator}{halves / 2:g}" for title, halves in rows]
    if separator == ";":
        lines = [line.replace(".", ",") for line in lines]
    content = "\n".join([f"item{separator}rating"] * has_header + lines)
    found = read(tmp_path_factory.mktemp("own"), content)
    assert [row[1:] for row in found] == [(title, halves / 2) for title, halves in rows]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name,Year,Rating\nDune,2021,4\nUp,,3\n", [("Dune (2021)", 4), ("Up", 3)]),
        ("title,year,rating\nHeat (1995),1995,4\n", [("Heat (1995)", 4)]),
        ("item,year,rating\ntt1,2021,4\n", [("tt1", 4)]),
    ],
)
def test_a_year_completes_a_title(tmp_path, content, expected):
    assert [row[1:] for row in read(tmp_path, content)] == expected


@pytest.mark.parametrize(
    "content",
    [
        "Matrix, The\nToy Story 2\n",
        'Movie Title\n"Matrix, The"\n\n# seen twice\nToy Story 2\n',
        'title,note\n"Matrix, The",good\nToy Story 2\n',
        parquet(title=["Matrix, The", "Toy Story 2"]),
    ],
    ids=range(4),
)
def test_a_plain_list(tmp_path, content):
    own = read_own_ratings(write(tmp_path, {"mine.csv": content}) / "mine.csv")
    assert (own.rows["item"].tolist(), own.roles) == (["Matrix, The", "Toy Story 2"], {"item"})
