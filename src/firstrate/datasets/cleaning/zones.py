"""Names of time zones, such as PST, as offsets from UTC."""

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

# Only names with one usual meaning: CST is Chicago's and China's, and IST India's and Ireland's.
_OFFSETS = {
    "UT UTC GMT WET": "+0000",
    "CET MEZ BST WEST WAT": "+0100",
    "CEST MESZ EET SAST": "+0200",
    "EEST EAT": "+0300",
    "HKT SGT AWST": "+0800",
    "JST KST": "+0900",
    "ACST": "+0930",
    "AEST": "+1000",
    "ACDT": "+1030",
    "AEDT": "+1100",
    "NZST": "+1200",
    "NZDT": "+1300",
    "EDT": "-0400",
    "EST CDT": "-0500",
    "MDT": "-0600",
    "MST PDT": "-0700",
    "PST AKDT": "-0800",
    "AKST": "-0900",
    "HST": "-1000",
}
_OFFSET_OF = {name: offset for names, offset in _OFFSETS.items() for name in names.split()}
_CLOCK = r"(?P<clock>\d:\d\d(?::\d\d)?(?:[.,]\d+)? ?|\d ?[AaPp]\.?[Mm]\.? )"
_NAME = r"[A-Z]{2,5}|[A-Z]\w+/[\w/+-]+"
# As Go, JavaScript and Java write it. dateutil would turn the sign of GMT+0100 round.
_NAME_BESIDE_OFFSET = (
    _CLOCK + r"(?:GMT|UTC)?([-+]\d[\d:]*)(?: \(.*\)|\[.*\]| [A-Z]{2,5}| [-+]\d+)?$"
)


class UnknownZone(ValueError):
    """Its argument is the zone's name."""


def with_offsets(texts: pa.Array) -> pa.Array:
    """Times in which an offset stands for each name of a zone.

    >>> with_offsets(pa.array(["1/2/24 9:00 AM PST", "2024-01-02 09:00:00 +0100 CET"])).to_pylist()
    ['1/2/24 9:00 AM -0800', '2024-01-02 09:00:00 +0100']
    """
    if not pc.match_substring_regex(texts, r"[A-Z][A-Za-z]|\d [-+]\d+ ").true_count:
        return texts
    texts = pc.replace_substring_regex(texts, _NAME_BESIDE_OFFSET, r"\1\2")
    # The last name counts, so that AM is not taken for the zone that follows it.
    found = pc.extract_regex(texts, rf".*{_CLOCK}\(?(?P<zone>{_NAME})\)?(?: |$)")
    words = parser.parserinfo()
    for name in pc.struct_field(found, "zone").drop_null().unique().to_pylist():
        if name in _OFFSET_OF:
            pattern = rf"{_CLOCK}\(?{name}\)?( |$)"
            texts = pc.replace_substring_regex(texts, pattern, rf"\1{_OFFSET_OF[name]}\2")
        elif all(read(name) is None for read in (words.ampm, words.month, words.weekday)):
            raise UnknownZone(name)
    return texts
