"""A stream of bytes as blocks of whole lines in UTF-8, in bounded memory."""

import codecs
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa

from firstrate.datasets.archives import Stream
from firstrate.errors import InputError

MAX_LINE_BYTES = 1_000_000
FIRST_BLOCK_BYTES = 1 << 16
BLOCK_BYTES = 1 << 21
# Left free, a detector takes short Western text for other scripts.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_RESAVE = "Save it as UTF-8, or for `format: table` set `encoding`."


class Block(NamedTuple):
    first_line: int
    line_count: int
    data: bytes
    """Lines that each end with a line feed."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """The number and text of each line that is not blank."""
        texts = [] if self.data.isspace() else self.data.decode().split("\n")
        numbered = enumerate(texts, self.first_line)
        return ((number, text) for number, text in numbered if text.strip())


def blocks(stream: Stream, label: str, encoding: str | None = None) -> Iterator[Block]:
    """If the job has a second thread, it unpacks the next block while this one is parsed."""
    found = _blocks(stream, label, encoding)
    if pa.cpu_count() == 1:
        yield from found
        return
    with ThreadPoolExecutor(1) as pool:
        block = next(found, None)
        while block:
            following = pool.submit(next, found, None)
            yield block
            block = following.result()


def _blocks(stream: Stream, label: str, encoding: str | None) -> Iterator[Block]:
    line, rest = 1, b""
    for chunk in _utf8_chunks(stream, label, encoding):
        data = rest + chunk
        if b"\r" in data:
            held = b"\r" if data.endswith(b"\r") else b""  # Its line feed may be yet to come.
            data = data.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        _check_lines(data, label, line)
        end = data.rfind(b"\n") + 1
        data, rest = data[:end], data[end:]
        if count := int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))):
            yield Block(line, count, data)
        line += count
    if rest := rest.rstrip(b"\r\x1a"):
        yield Block(line, 1, rest + b"\n")


def lines(stream: Stream, label: str, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    for block in blocks(stream, label, encoding):
        yield from block.lines()


def _utf8_chunks(stream: Stream, label: str, encoding: str | None) -> Iterator[bytes]:
    chunk = stream.read(FIRST_BLOCK_BYTES)
    if encoding is None:
        while chunk.isascii():  # It needs no decoding, and tells no encoding.
            if not chunk:
                return
            yield chunk
            chunk = stream.read(BLOCK_BYTES)
        chunk += stream.readline(MAX_LINE_BYTES)  # So that no character is cut in two.
        found = chardet.detect(chunk, include_encodings=_ENCODINGS, max_bytes=len(chunk))
        encoding = found["encoding"] or "utf-8"
    chunks = chain([chunk], iter(partial(stream.read, BLOCK_BYTES), b""))
    try:
        "a".encode(encoding)  # Python also has codecs that are not for text.
        for text in codecs.iterdecode(chunks, encoding):
            yield text.replace("\ufeff", "").encode()
    except LookupError:
        raise InputError(f"encoding: '{encoding}' is unknown. Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 30, 0) : error.start + 10]
        raise InputError(f"{label} is not text in {encoding}, near {near!r}. {_RESAVE}") from error
    except UnicodeError as error:
        raise InputError(f"{label} is not text in {encoding}. {_RESAVE}") from error


def _check_lines(data: bytes, label: str, first_line: int) -> None:
    def place(position: int) -> str:
        line = first_line + data.count(b"\n", 0, position)
        return f"{label}, line {line}"

    if (zero := data.find(b"\0")) >= 0:
        raise InputError(f"{place(zero)}: this is not text, as it holds a zero byte. {_RESAVE}")
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            raise InputError(
                f"{place(start)}: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Check that the file has one record a line."
            )
        start = end + 1
