"""What the readers of film data share."""

import re
from collections.abc import Sequence

from firstrate.datasets.source import Facts
from firstrate.datasets.tabular.cells import Cells

GROUPLENS_CREDIT = (
    "MovieLens, by GroupLens at the University of Minnesota. F. M. Harper and J. A. Konstan, "
    "The MovieLens Datasets: History and Context, ACM TiiS 5(4), 2015."
)
GROUPLENS_TERMS = (
    "For research, with acknowledgement. Commercial use needs the permission of GroupLens. "
    "The README of each release has its full terms."
)
_YEAR = re.compile(r"\((1[89]\d\d|20\d\d)([-–]\d{0,4})? ?\)")


def year_in(title: str) -> str:
    """The last year in brackets, or an empty text.

    >>> year_in("2001: A Space Odyssey (1968)"), year_in("Babylon 5")
    ('1968', '')
    """
    years = _YEAR.findall(title)
    return years[-1][0] if years else ""


def dated(title: str, year: str) -> str:
    return f"{title} ({year})" if title and year else title


def facts(field: str, items: Sequence[str], values: Sequence[str]) -> Facts:
    return Facts(field, Cells.of(items), Cells.of(values))
