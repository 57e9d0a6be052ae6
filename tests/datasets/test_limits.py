import gzip
import io
import tarfile

import pytest

from firstrate.datasets.tabular import archives, decoding
from firstrate.errors import InputError
from tests.datasets.helper import run, run_table, tarred, write, zipped

RATINGS = "userId,movieId,rating\n1,2,3\n"


def test_a_line_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 3: the line is longer than the limit"):
        run_table(tmp_path, RATINGS + "x" * (decoding.MAX_LINE_BYTES + 1))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"r.csv": content})])
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to over 100 times its size"):
        run_table(tmp_path, pack(RATINGS.encode() + b"1,2,3\n" * 200_000))


def test_a_size_that_an_archive_declares_is_refused_unread(tmp_path):
    entry = tarfile.TarInfo("ratings.csv")
    entry.size = archives.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="limit of 50 GB"):
        run_table(tmp_path, entry.tobuf(tarfile.GNU_FORMAT))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_names_in_an_archive_never_reach_the_disk(tmp_path, monkeypatch, pack):
    files = {"../ratings.csv": RATINGS, "../escaped": "x", str(tmp_path / "absolute"): "x"}
    monkeypatch.chdir(write(tmp_path / "work", {"source": pack(files)}))
    assert run(tmp_path / "work", format="movielens", source="source").ratings == {("1", "2"): 3}
    assert [path.name for path in tmp_path.iterdir()] == ["work"]


def test_links_in_an_archive_are_not_followed(tmp_path):
    buffer, link = io.BytesIO(), tarfile.TarInfo("ratings.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.csv")
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(link)
    write(tmp_path, {"source": buffer.getvalue(), "private.csv": RATINGS})
    with pytest.raises(InputError, match=r"holds no ratings\.csv"):
        run(tmp_path, format="movielens", source="source")


FILMS = {f"mv_{film}.txt": f"{film}:\n1,3,2005-01-01\n" for film in (1, 2)}


@pytest.mark.parametrize(
    "content",
    [
        tarred(FILMS)[:1024],
        tarred(FILMS)[:1540],
        tarred(FILMS, gzipped=True)[:-4],
        zipped(FILMS)[:-30],
    ],
    ids=["between files", "inside a file", "gzip", "zip"],
)
def test_a_cut_archive_never_counts(tmp_path, content):
    with pytest.raises(InputError, match="cut short or damaged"):
        run(write(tmp_path, {"source": content}), format="netflix", source="source")
