"""Seeded properties of the parsers, with blocks so small that every boundary is met."""

import csv
import io
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstrate.datasets.formats import netflix, yelp
from firstrate.datasets.tabular import decoding
from firstrate.datasets.tabular.delimited import Delimited
from firstrate.datasets.tabular.raw_table import Layout
from firstrate.errors import InputError

SIZES = st.integers(4, 90)
ENDS = st.sampled_from(["\n", "\r\n", "\r"])


@contextmanager
def small_blocks(size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "FIRST_BLOCK_BYTES", size)
        patch.setattr(decoding, "BLOCK_BYTES", size)
        yield


def rows_of(batches):
    """Each row that is not blank, with its line."""
    rows = [
        (int(batch.lines[row]), [column.text(row) for column in batch.columns])
        for batch in batches
        for row in range(len(batch.lines))
    ]
    return [row for row in rows if any(row[1])]


def delimited(content, separator=None):
    return Delimited(decoding.TextFile(io.BytesIO(content.encode()), "f"), separator)


@given(
    st.lists(st.text("aé,€ ", max_size=12)),
    ENDS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    SIZES,
)
def test_lines_survive_encoding_line_ends_and_blocks(lines, end, encoding, size):
    stream, named = io.BytesIO(end.join(lines).encode(encoding)), encoding == "cp1252"
    with small_blocks(size):
        found = list(decoding.TextFile(stream, "f", encoding if named else None).lines())
    assert found == [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


CELL = st.one_of(
    st.text("01aé.", max_size=9), st.text("1", max_size=9), st.text('a,;" \n', max_size=5)
)


@settings(max_examples=150)
@given(
    st.lists(st.lists(CELL, min_size=3, max_size=3), max_size=20),
    st.sampled_from(",;\t"),
    ENDS,
    SIZES,
)
def test_written_cells_come_back_with_their_lines(rows, separator, end, size):
    content, expected = "", []
    for row in rows:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=separator, lineterminator="\n").writerow(row)
        if (cells := [row[2].strip(), row[0].strip()]) != ["", ""]:
            expected.append((content.count("\n") + 1, cells))
        content += buffer.getvalue()
    with small_blocks(size):
        table = delimited(content.replace("\n", end), separator)
        assert rows_of(table.batches(Layout(["1", "2", "3"], 1, False, {}), [2, 0])) == expected


PIECE = st.sampled_from(["a", "b", "12345678", "", " ", "#", "# ", '"', '"x"', ",", "-", "\n"])
MESSY = st.lists(st.tuples(PIECE, PIECE, PIECE).map("{0[0]}{0[1]},{0[2]}\n".format), max_size=12)


@settings(max_examples=300)
@given(MESSY.map("".join), SIZES)
def test_the_fast_path_agrees_with_the_plain_one_on_any_text(content, size):
    def outcome(read):
        try:
            return rows_of(read())
        except InputError:
            return "refused"

    table, layout = delimited("a,b\n" + content, ","), Layout(["a", "b"], 2, True, {})
    plain = outcome(lambda: table.batched(table.rows(), layout, [0, 1]))
    with small_blocks(size):
        table = delimited("a,b\n" + content, ",")
        assert outcome(lambda: table.batches(layout, [0, 1])) == plain


TITLE = st.sampled_from(["Heat", "Matrix, The (1999)", "A: B", "Up, Up, Away", "8½; or so"])
GENRES = st.sampled_from(["", "Drama", "Action|Comedy|Crime|War"])


@given(st.lists(st.tuples(TITLE, GENRES), min_size=1, max_size=8), st.sampled_from(",;\t:"))
def test_the_separator_is_found_despite_titles_and_lists(films, mark):
    rows = [[number, *film] for number, film in enumerate(films)]
    if mark == ":":
        content = "".join("::".join(map(str, row)) + "\n" for row in rows)
    else:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=mark).writerows([["item", "title", "genres"], *rows])
        content = buffer.getvalue()
    assert delimited(content).separator == mark.replace(":", "::")


@given(
    st.lists(st.lists(st.tuples(st.integers(1, 2_649_429), st.integers(1, 5)), max_size=5)),
    ENDS,
    SIZES,
)
def test_netflix_ratings_belong_to_the_film_above(films, end, size):
    lines, expected = [], []
    for film, ratings in enumerate(films, 1):
        lines.append(f"{film}:")
        for user, stars in ratings:
            lines.append(f"{user},{stars},2005-01-0{stars}")
            expected.append((len(lines), [str(user), str(film), str(stars)]))
    with small_blocks(size):
        batches = list(netflix.rating_batches(io.BytesIO(end.join(lines).encode()), "f"))
    assert rows_of(batches) == expected
    days = [day for batch in batches for day in batch.times.to_pylist()]
    assert days == [f"2005-01-0{cells[2]}" for _, cells in expected]
    rated = {film for batch in batches for film in batch.columns[1].texts.to_pylist()}
    assert rated == {cells[1] for _, cells in expected}


VALUE = st.one_of(
    st.sampled_from([True, False, None, 2, "free", "no", "none", "full_bar"]),
    st.dictionaries(st.sampled_from(["lot", "valet"]), st.sampled_from([True, False, None])),
)


@given(st.dictionaries(st.sampled_from(["WiFi", "Price Range", "Parking"]), VALUE))
def test_every_generation_of_yelp_attributes_means_the_same(values):
    literals = {key: "u" * isinstance(value, str) + repr(value) for key, value in values.items()}
    listed = [f"{key}: {value}" for key, value in values.items()]
    found = list(yelp.facilities(values))
    assert found == list(yelp.facilities(literals)) == list(yelp.facilities(listed))
    if values.get("WiFi") in (False, None, "no", "none"):
        assert "wifi" not in found


@given(st.text("{}[]()'\":,u1 \\é", max_size=12))
def test_no_yelp_literal_crashes(literal):
    assert all(name.startswith("wifi") for name in yelp.facilities({"WiFi": literal}))
