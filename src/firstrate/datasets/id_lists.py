"""A file that lists item ids, one a line."""

from pathlib import Path

from firstrate.datasets.tabular.archives import members
from firstrate.datasets.tabular.decoding import TextFile
from firstrate.datasets.tabular.roles import ITEMS, matching
from firstrate.errors import InputError


def read_ids(path: Path) -> list[str]:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Write one item id a line into it.")
    lines = (line for _, file in members([path]) for _, line in TextFile(file, str(path)).lines())
    # A spreadsheet may add quotes, empty columns and a header.
    listed = [item for line in lines if (item := line.strip().rstrip(",;").strip('"').strip())]
    return listed[1:] if matching(listed[:1], ITEMS["item"]) else listed
