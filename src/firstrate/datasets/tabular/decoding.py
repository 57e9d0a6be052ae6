"""A stream of bytes as blocks of whole lines in UTF-8, in bounded memory."""

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import chardet
import numpy as np

from firstrate.datasets.tabular.archives import Stream
from firstrate.errors import InputError

MAX_LINE_BYTES = 1_000_000
FIRST_BLOCK_BYTES = 1 << 14
BLOCK_BYTES = 1 << 22
# This much of a file settles its encoding and its dialect.
SAMPLE_BYTES = 1 << 25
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
    """A stream that is read once. `is_western` rules out other scripts than the Latin one."""

    def __init__(
        self, stream: Stream, label: str, encoding: str | None = None, is_western: bool = False
    ) -> None:
        buffered: Any = io.BufferedReader(stream, SAMPLE_BYTES)
        self.label = label
        self.encoding = encoding or _encoding_of(buffered.peek(), is_western)
        try:
            self._text = io.TextIOWrapper(buffered, self.encoding)
        except LookupError:
            raise InputError(f"encoding: '{encoding}' is unknown. Try cp1252.") from None
        self._unread = self._blocks()
        self._seen: list[Block] = []

    def peek(self) -> Iterator[Block]:
        """The blocks from the top, which stay in memory to be read again."""
        yield from list(self._seen)
        for block in self._unread:
            self._seen.append(block)
            yield block

    def sample(self) -> Iterator[Block]:
        """The blocks from the top that settle the dialect."""
        return islice(self.peek(), 1 + SAMPLE_BYTES // BLOCK_BYTES)

    def blocks(self) -> Iterator[Block]:
        return chain(self._seen, self._unread)

    def lines(self) -> Iterator[tuple[int, str]]:
        return chain.from_iterable(block.lines() for block in self.blocks())

    def _blocks(self) -> Iterator[Block]:
        line, size = 1, FIRST_BLOCK_BYTES
        while data := self._whole_lines(size):
            self._check_lines(data, line)
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            yield Block(line, count, data)
            line, size = line + count, BLOCK_BYTES

    def _whole_lines(self, size: int) -> bytes:
        try:
            text = self._text.read(size) + self._text.readline(MAX_LINE_BYTES + 1)
        except UnicodeError as error:
            problem = f"{self.label} is not text in {self.encoding}"
            if isinstance(error, UnicodeDecodeError):
                problem += f", near {error.object[max(error.start - 30, 0) : error.start + 10]!r}"
            raise InputError(f"{problem}. {_RESAVE}") from error
        # Files that were joined keep their byte order marks, and DOS ended a file with Ctrl-Z.
        text = text.replace("\ufeff", "").rstrip("\x1a")
        return (text if not text or text.endswith("\n") else text + "\n").encode()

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


def _encoding_of(sample: bytes, is_western: bool) -> str:
    if sample.isascii():
        return "utf-8"
    # The detector goes astray among thousands of plain lines.
    lines = enumerate(sample.split(b"\n"))
    found = chardet.detect(
        b"\n".join(line for number, line in lines if number < 10 or not line.isascii()),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=["utf-8", "utf-8-sig", "utf-16", "cp1252"] if is_western else None,
        prefer_superset=True,
    )
    return found["encoding"] or "utf-8"
