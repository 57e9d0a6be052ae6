"""Verified downloads, through a cache that all experiments share."""

import shutil
from pathlib import Path

import pooch
from requests import HTTPError, RequestException
from requests.exceptions import SSLError

from firstrate.datasets.releases import Download
from firstrate.errors import InputError
from firstrate.files import atomic, cache_folder

RETRIES = 2
TIMEOUT_SECONDS = 30


def fetch(download: Download, target: Path) -> None:
    """Copy the verified file to `target`."""
    # A link would share its modification time with every other experiment's.
    source = cached(download)
    with atomic(target) as scratch:
        shutil.copyfile(source, scratch)


def cached(download: Download) -> Path:
    """The verified file in the cache, which is downloaded unless it is there."""
    path = cache_folder() / "downloads" / download.filename
    cache = pooch.create(
        path.parent,
        base_url="",
        registry={download.filename: download.checksum},
        urls={download.filename: download.url},
        retry_if_failed=RETRIES,
    )
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 18, timeout=TIMEOUT_SECONDS)
    try:
        cache.fetch(download.filename, downloader=downloader)
    except (RequestException, ValueError) as error:
        stale = " The file that is there now has another checksum." if path.exists() else ""
        raise InputError(
            f"Could not download {download.url}: {_cause(error, download)}. Fetch it another way "
            f"and put it at {path}, or give its path as `source` or a mirror as `url`.{stale}"
        ) from error
    except OSError as error:
        raise InputError(
            f"Could not write to {path.parent}: {error.strerror or 'no permission'}. "
            "Set FIRSTRATE_CACHE to a folder that you can write to."
        ) from error
    return path


def _cause(error: Exception, download: Download) -> str:
    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, SSLError):
        return (
            "the server's certificate could not be verified. It may have lapsed, or a proxy may "
            "need its own in REQUESTS_CA_BUNDLE. The checksum guards a copy from anywhere"
        )
    if isinstance(error, RequestException):
        return "there is no connection, or it broke off"
    return (
        f"the file does not have the checksum {download.checksum} "
        "(set `checksum` if the release has changed)"
    )
