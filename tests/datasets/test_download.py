import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from firstrate.config.datasets import Dataset
from firstrate.datasets.download import RETRIES, fetch
from firstrate.datasets.releases import Download, download_of
from firstrate.errors import InputError
from firstrate.experiment.planning.data_jobs import plan_dataset

CONTENT = bytes(range(256)) * 40
CHECKSUM = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answers.pop(0)
        if isinstance(answer, int):
            self.send_error(answer)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTRATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    return tmp_path / "cache" / "downloads" / "data.zip"


@pytest.fixture
def server(cached):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.download = Download(f"http://127.0.0.1:{server.server_port}/a", CHECKSUM, "data.zip")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("first", [[], [503], [CONTENT[:100]]], ids=["good", "503", "cut"])
def test_a_download_is_retried_and_then_shared(server, tmp_path, first, capsys):
    server.answers = [*first, CONTENT]
    for name in ("one", "two"):
        fetch(server.download, tmp_path / name / "data.zip")
        assert (tmp_path / name / "data.zip").read_bytes() == CONTENT
    assert server.answers == []
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(CONTENT[:100], "broke off"), (CONTENT[::-1], "checksum"), (404, "404")],
    ids=["truncated", "wrong checksum", "404"],
)
def test_a_bad_download_never_counts(server, cached, tmp_path, answer, cause):
    server.answers = [answer] * (RETRIES + 1)
    with pytest.raises(InputError, match=f"{cause}.*put it at {cached}"):
        fetch(server.download, tmp_path / "data.zip")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_offline_a_file_put_by_hand_is_verified_and_used(cached, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # Ours, but not listening.
        download = Download(f"http://127.0.0.1:{deaf.getsockname()[1]}/a", CHECKSUM, "data.zip")
        with pytest.raises(InputError, match=f"no connection.*put it at {cached}"):
            fetch(download, tmp_path / "data.zip")
        cached.write_bytes(CONTENT[:-1])
        with pytest.raises(InputError, match="there now has another checksum"):
            fetch(download, tmp_path / "data.zip")
        cached.write_bytes(CONTENT)
        fetch(download, tmp_path / "data.zip")
    assert (tmp_path / "data.zip").read_bytes() == CONTENT


def test_the_address_and_checksum_can_be_overridden():
    keys = {"format": "movielens", "source": "ml-25m"}
    known = download_of(Dataset(**keys))
    assert known.filename == "ml-25m.zip"
    assert download_of(Dataset(**keys, url="http://mirror")) == known._replace(url="http://mirror")
    changed = download_of(Dataset(**keys, checksum=CHECKSUM.upper()))
    assert (changed.url, changed.checksum) == (known.url, CHECKSUM)
    assert changed.filename != known.filename
    assert download_of(Dataset(format="netflix")).filename == "nf_prize_dataset.tar.gz"
    assert download_of(Dataset(format="movielens", source="./ml-25m")) is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"url": "http://mirror"}, "Add `checksum"),
        ({"url": "http://mirror", "checksum": "sha256:abc"}, "is no checksum"),
        ({"url": "/data/yelp.zip"}, "local path as `source`"),
    ],
)
def test_an_unverifiable_download_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        download_of(Dataset(format="yelp", **keys))


def test_a_certificate_failure_has_its_own_message(server, cached, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise requests.exceptions.SSLError("certificate has expired")

    monkeypatch.setattr(requests, "get", refuse)
    with pytest.raises(InputError, match=f"certificate could not be verified.*put it at {cached}"):
        fetch(server.download, tmp_path / "data.zip")


def test_another_checksum_of_a_local_archive_is_another_job(tmp_path):
    (tmp_path / "a.zip").write_bytes(CONTENT)
    datasets = [Dataset(format="yelp", source="a.zip", checksum=it) for it in (None, CHECKSUM)]
    assert len({plan_dataset("d", dataset, tmp_path, 0).prepare.key for dataset in datasets}) == 2
