"""Opening files, compressed or inside archives, as streams. Nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from firstrate.errors import InputError

MAX_UNPACKED_BYTES = 50 * 10**9
MAX_PACKING_RATIO = 100
ALWAYS_ALLOWED_BYTES = 200 * 10**6
ZIP_MAGIC = b"PK\x03\x04"

Stream = IO[bytes]
Member = tuple[str, Stream]
Entry = tuple[PurePosixPath, Stream]
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.input_stream(stream, compression="zstd"),
}
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)


def check_unpacked_size(path: Path, size: int) -> None:
    if size <= ALWAYS_ALLOWED_BYTES:
        return
    if size > min(MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * path.stat().st_size):
        raise InputError(
            f"{path} holds more than the limit of {MAX_UNPACKED_BYTES // 10**9} GB, or unpacks to "
            f"over {MAX_PACKING_RATIO} times its size. Check the file, and give it unpacked or "
            "give a part of it."
        )


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{path} cannot be read ({error}). If it is cut short or damaged, fetch it again."
        ) from error


class _Guarded(io.RawIOBase):
    """A stream of unpacked bytes that stops at the size limit and reports damage."""

    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._path, self._size = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reporting_damage(self._path):
            count = int(self._stream.readinto(buffer))
        self._size += count
        check_unpacked_size(self._path, self._size)
        return count


def _guarded(stream: Any, path: Path) -> io.BufferedReader:
    return io.BufferedReader(_Guarded(stream, path), 1 << 16)


def members(paths: Iterable[Path], pattern: str = ".*") -> Iterator[Member]:
    """The base name and content of each file, in or among `paths`, whose name fits `pattern`."""
    return ((inner.name, stream) for inner, stream in entries(paths, pattern))


def entries(paths: Iterable[Path], pattern: str, any_loose: bool = False) -> Iterator[Entry]:
    """`members`, with the path that each has inside its archive.

    With `any_loose`, only names inside archives need fit. Archives inside archives are entered
    too. A stream is valid until the next is asked for.
    """
    for path in paths:
        with reporting_damage(path), path.open("rb") as file:
            if file.peek(4).startswith(ZIP_MAGIC):
                yield from _zip_members(file, path, pattern)
            else:
                check_unpacked_size(path, path.stat().st_size)
                fitting = f"{re.escape(path.name)}|{pattern}" if any_loose else pattern
                yield from _unwrapped(PurePosixPath(path.name), file, path, fitting, depth=0)


def _wanted(name: str, pattern: str) -> bool:
    """Names that start with a dot are the litter of macOS."""
    return not name.startswith(".") and bool(re.fullmatch(rf"{pattern}|.*\.(tar|tgz)", name))


def _zip_members(file: Stream, path: Path, pattern: str) -> Iterator[Entry]:
    with zipfile.ZipFile(file) as archive:
        check_unpacked_size(path, sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            name = PurePosixPath(entry.filename.replace("\\", "/"))
            if entry.is_dir() or not _wanted(name.name, pattern):
                continue
            try:
                stream = archive.open(entry)
            except RuntimeError as error:  # A password, or a method of packing that Python lacks.
                raise InputError(f"{path} cannot be read ({error}). Unpack it first.") from error
            yield from _unwrapped(name, _guarded(stream, path), path, pattern, depth=1)


def _unwrapped(
    name: PurePosixPath, stream: io.BufferedReader, path: Path, pattern: str, depth: int
) -> Iterator[Entry]:
    # Content decides, because Yelp's .tar is gzipped and downloads lose their endings.
    for magic, decompress in _DECOMPRESSORS.items():
        if stream.peek(8).startswith(magic):
            stream = _guarded(decompress(stream), path)
            break
    is_tar = name.suffix == ".tar" or stream.peek(512)[257:263] in (b"ustar\0", b"ustar ")
    if depth > 2 or not is_tar:
        if re.fullmatch(pattern, name.name):
            yield name, stream
        return
    with tarfile.open(fileobj=_Forward(stream), mode="r:") as archive:  # type: ignore[call-overload]
        for entry in archive:
            check_unpacked_size(path, entry.size)
            inner = PurePosixPath(entry.name)
            if entry.isfile() and _wanted(inner.name, pattern):
                content = _guarded(archive.extractfile(entry), path)
                yield from _unwrapped(inner, content, path, pattern, depth + 1)
    if not stream.peek(1):  # tarfile takes a cut between two files for the end.
        raise EOFError("it lacks the end of a tar archive")
    while stream.read(1 << 20):  # The checksum of a compressed stream is at its end.
        pass


class _Forward:
    """Lets tarfile seek ahead in a stream. Its own stream mode copies every byte several times."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._position = stream, 0

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(position - self._position, 1 << 22)):
            pass

    def seekable(self) -> bool:
        return True
