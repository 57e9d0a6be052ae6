"""A stream of bytes as blocks of whole lines in UTF-8, in bounded memory."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import chardet
import numpy as np

from firstrate.datasets.tabular.archives import Stream
from firstrate.errors import InputError

MAX_LINE_BYTES = 1_000_000
FIRST_BLOCK_BYTES = 1 << 14
BLOCK_BYTES = 1 << 22
_IN_USE: dict[str, Any] = {"encoding_era": chardet.EncodingEra.MODERN_WEB}
# The known releases are in UTF-8 or Latin-1, so no other script need be guessed at.
_WESTERN: dict[str, Any] = {"include_encodings": ["utf-8", "utf-8-sig", "utf-16", "cp1252"]}
_RESAVE = "Save it as UTF-8, or for your own tables set `encoding`."


class Block(NamedTuple):
    first_line: int
    line_count: int
    data: bytes
    """Lines that each end with a line feed."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """The number and text of each line that is not blank."""
        numbered = enumerate(self.data.decode().split("\n"), self.first_line)
        return ((number, text) for number, text in numbered if text.strip())


class TextFile:
    """A stream that is read once. Its `encoding` is known from the first byte beyond ASCII."""

    def __init__(
        self, stream: Stream, label: str, encoding: str | None = None, is_western: bool = False
    ) -> None:
        self._candidates = _WESTERN if is_western else _IN_USE
        self._stream, self.label, self.encoding = stream, label, encoding
        self._unread = self._blocks()
        self._seen: list[Block] = []

    def peek(self) -> Iterator[Block]:
        """The blocks from the top, which stay in memory to be read again."""
        yield from list(self._seen)
        for block in self._unread:
            self._seen.append(block)
            yield block

    def blocks(self) -> Iterator[Block]:
        return chain(self._seen, self._unread)

    def lines(self) -> Iterator[tuple[int, str]]:
        return chain.from_iterable(block.lines() for block in self.blocks())

    def _blocks(self) -> Iterator[Block]:
        line, rest = 1, b""
        for chunk in self._utf8_chunks():
            data = rest + chunk
            if b"\r" in data:
                held = b"\r" if data.endswith(b"\r") else b""  # Its line feed may be yet to come.
                data = data.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
            self._check_lines(data, line)
            end = data.rfind(b"\n") + 1
            data, rest = data[:end], data[end:]
            if count := int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))):
                yield Block(line, count, data)
            line += count
        if rest := rest.rstrip(b"\r\x1a"):
            yield Block(line, 1, rest + b"\n")

    def _utf8_chunks(self) -> Iterator[bytes]:
        chunk = self._stream.read(FIRST_BLOCK_BYTES)
        if self.encoding is None:
            while chunk.isascii():  # It needs no decoding, and tells no encoding.
                if not chunk:
                    return
                yield chunk
                chunk = self._stream.read(BLOCK_BYTES)
            chunk += self._stream.read(BLOCK_BYTES) + self._stream.readline(MAX_LINE_BYTES)
            # The detector goes astray among thousands of plain lines.
            lines = enumerate(chunk.split(b"\n"))
            sample = b"\n".join(line for at, line in lines if at < 10 or not line.isascii())
            found = chardet.detect(sample, prefer_superset=True, **self._candidates)
            self.encoding = found["encoding"] or "utf-8"
        chunks = chain([chunk], iter(partial(self._stream.read, BLOCK_BYTES), b""))
        wrong = f"{self.label} is not text in {self.encoding}"
        try:
            "a".encode(self.encoding)  # Python also has codecs that are not for text.
            for text in codecs.iterdecode(chunks, self.encoding):
                yield text.replace("\ufeff", "").encode()
        except LookupError:
            raise InputError(f"encoding: '{self.encoding}' is unknown. Try cp1252.") from None
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 30, 0) : error.start + 10]
            raise InputError(f"{wrong}, near {near!r}. {_RESAVE}") from error
        except UnicodeError as error:
            raise InputError(f"{wrong}. {_RESAVE}") from error

    def _check_lines(self, data: bytes, first_line: int) -> None:
        def place(position: int) -> str:
            line = first_line + data.count(b"\n", 0, position)
            return f"{self.label}, line {line}"

        if (zero := data.find(b"\0")) >= 0:
            raise InputError(f"{place(zero)}: this is not text, as it holds a zero byte. {_RESAVE}")
        start = 0
        while len(data) - start > MAX_LINE_BYTES:
            end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
            if end < 0:
                raise InputError(
                    f"{place(start)}: the line is longer than the limit of {MAX_LINE_BYTES:,} "
                    "bytes. Check that the file has one record a line."
                )
            start = end + 1
