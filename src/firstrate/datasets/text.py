"""A stream of bytes as blocks of whole lines in UTF-8, in bounded memory."""

import codecs
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes

from firstrate.datasets.archives import Stream
from firstrate.errors import InputError

MAX_LINE_BYTES = 1_000_000
FIRST_BLOCK_BYTES = 1 << 16
BLOCK_BYTES = 1 << 21
# In order of preference. Left free, a detector takes short Western text for other scripts.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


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
    decoder = _decoder(encoding) if encoding else None
    size = FIRST_BLOCK_BYTES
    while chunk := stream.read(size):
        size = BLOCK_BYTES
        if decoder is None:
            # A chunk that ends with a line can be judged, as it cuts no character in two.
            chunk += stream.readline(MAX_LINE_BYTES)
            if chunk.isascii():
                yield chunk
                continue
            if b"\0" in chunk:
                chunk += stream.read(-len(chunk) % 4)
            found = from_bytes(chunk, cp_isolation=_ENCODINGS, threshold=10)
            fits = {name for match in found for name in match.could_be_from_charset}
            encoding = min(fits, key=_ENCODINGS.index, default="utf_8")
            decoder = _decoder(encoding)
        try:
            yield decoder.decode(chunk).replace("\ufeff", "").encode()
        except UnicodeError as error:
            at = getattr(error, "start", 0)
            raise InputError(
                f"{label} is not {encoding} text, near {chunk[max(at - 30, 0) : at + 10]!r}. "
                "Save it as UTF-8, or set `encoding`."
            ) from error


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"encoding: '{encoding}' is unknown. Try utf-8 or cp1252.") from None
    return codecs.getincrementaldecoder(encoding)()


def _check_lines(data: bytes, label: str, first_line: int) -> None:
    def place(position: int) -> str:
        line = first_line + data.count(b"\n", 0, position)
        return f"{label}, line {line}"

    if (zero := data.find(b"\0")) >= 0:
        raise InputError(
            f"{place(zero)}: this is not text, as it holds a zero byte. Save it as UTF-8 CSV, "
            "or set `encoding` if it is UTF-16."
        )
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            raise InputError(
                f"{place(start)}: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Check that the file has one record a line."
            )
        start = end + 1
