"""A data set's keys, and the only place for their defaults."""

from datetime import date, datetime
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from firstrate.config.sections import File, Section

OWN_FORMATS = ("table", "events")
MAX_CONTEXT = 20
ANY_STEPS = 1_000_000
"""`step: any` is a grid of this many steps, to which no rating is rounded."""


_HINTS = {
    "table": " A log without ratings is `format: events`, with its file as `events`.",
    "events": " Give the log as `events`. Ratings are `format: table`.",
}


def _foreign_keys(name: str) -> set[str]:
    """The keys that have a meaning only for other formats."""
    tables = {"items", "columns", "encoding", "separator", "date_format", "keep"}
    tables |= {"sheet", "items_sheet", "users", "context"}
    release = {"source", "url", "checksum", "scale"}
    own = {
        "demo": {"scale"},
        "table": tables | {"ratings", "scale", "unrated"},
        "events": tables | {"events", "liked"},
        "yelp": release | {"category"},
    }
    return set().union(*own.values()) - own.get(name, release)


def _is_frame(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def _frame_or_paths(value: Any, paths: ValidatorFunctionWrapHandler) -> Any:
    try:
        return value if _is_frame(value) else paths(value)
    except ValueError:
        raise ValueError("give a path, a list of paths or, from Python, a data frame.") from None


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | dict | Section) else [value]


Tables = Annotated[File | list[File], WrapValidator(_frame_or_paths)]


class RatingScale(Section):
    min: float
    """The lowest rating."""
    max: float
    """The highest rating."""
    step: PositiveFloat | Literal["any"] = 1.0
    """The gap between two neighbouring ratings, or `any` for continuous ratings."""

    @model_validator(mode="before")
    @classmethod
    def _from_tuple(cls, data: Any) -> Any:
        is_tuple = isinstance(data, tuple | list) and len(data) in (2, 3)
        return dict(zip(("min", "max", "step"), data, strict=False)) if is_tuple else data

    @model_validator(mode="after")
    def _whole_steps(self) -> Self:
        if self.min == self.max:
            raise ValueError(
                "a scale needs two levels or more. For a log without ratings, such as clicks or "
                "purchases, write `format: events`, give the file as `events` and remove `scale`."
            )
        steps = (self.max - self.min) / self.grid()[2]
        if self.max < self.min or round(steps) < 1 or abs(steps - round(steps)) > 1e-6:
            raise ValueError("max must lie a whole number of steps above min.")
        return self

    def grid(self) -> tuple[float, float, float]:
        step = (self.max - self.min) / ANY_STEPS if self.step == "any" else self.step
        return self.min, self.max, step


def _date_as_text(value: Any) -> Any:
    """YAML reads 2011-01-01 as a date, which JSON cannot hold."""
    return value.isoformat() if isinstance(value, date) else value


def _checked_date(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Value = Annotated[bool | int | float | str, BeforeValidator(_date_as_text)]
Bound = Annotated[
    float | Annotated[str, AfterValidator(_checked_date)],
    Field(union_mode="left_to_right"),
    BeforeValidator(_date_as_text),
]


class ValueRange(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    min: Bound | None = None
    """The lowest number, or the earliest date, that counts."""
    max: Bound | None = None
    """The highest number, or the latest date, that counts."""
    excluded: Annotated[list[Value], BeforeValidator(_listed), Field(alias="not")] = []
    """The values that do not count."""

    @property
    def has_dates(self) -> bool:
        return isinstance(self.min, str) or isinstance(self.max, str)


def _range_or_values(value: Any, either: ValidatorFunctionWrapHandler) -> Any:
    try:
        condition = either(_listed(value))
    except ValueError:
        raise ValueError(
            "give a list of values, {not: [values]}, or a range such as {min: 1, max: 9} or "
            "{min: 2024-01-31}."
        ) from None
    if isinstance(condition, ValueRange) and condition.has_dates:
        has_number = isinstance(condition.min, float) or isinstance(condition.max, float)
        if has_number or set(condition.excluded) - {""}:
            raise ValueError("a range of dates takes no number, and no date under `not`.")
    return condition


Condition = Annotated[ValueRange | list[Value], WrapValidator(_range_or_values)]


class Columns(Section):
    user: str | None = None
    """The column of user ids, if it has no common name."""
    item: str | None = None
    """The column of item ids, in both files."""
    rating: str | None = None
    """The column of ratings."""
    timestamp: str | None = None
    """The column of times."""
    title: str | None = None
    """The column of titles, in the items file or else beside the ratings or events."""
    attribute: str | None = None
    """A long items file's column of attribute names."""
    value: str | None = None
    """A long items file's column of values, which gives attributes such as `colour=red`."""
    weight: str | None = None
    """A long items file's column of weights."""


class Attributes(Section):
    genome: bool = True
    """Use the Tag Genome where a MovieLens release has one, in place of genres and decades."""
    threshold: float = 0.5
    """The genome relevance, or a long table's weight, from which an item has the attribute."""
    genres: bool = True
    """One attribute a genre, where the genome is not used."""
    decades: bool = True
    """One attribute a decade of release, where the genome is not used."""
    bins: Annotated[int, Field(ge=2, le=100)] = 4
    """How many quantile bins a numeric item column becomes."""
    words: NonNegativeInt = 200
    """How many of its most common words a column of free text gives. 0 leaves it out."""
    columns: list[str] | None = None
    """The items file's columns to use. Default: all but ids, addresses and the title."""
    include: list[str] | None = None
    """The attributes to keep, by name. Default: all, or for Yelp the restaurant attributes."""
    min_items: PositiveInt = 1
    """Drop attributes that fewer items have."""


class Dataset(Section):
    format: Literal["demo", "table", "events", "movielens", "netflix", "yelp"]
    """The layout of the files."""
    source: str | None = None
    """For `movielens`, `netflix` and `yelp`: a known release, or an archive's or folder's path."""
    url: str | None = None
    """Download the release from this address instead."""
    checksum: str | None = None
    """The download's expected checksum instead, as `md5:...` or `sha256:...`."""
    ratings: Tables | None = None
    """For `table`: user, item, rating and optional time. A file, folder, archive, glob or list."""
    events: Tables | None = None
    """For `events`: the log of user, item and optional time, given in the same ways."""
    items: Tables | None = None
    """For `table` and `events`: item, optional title and attributes, given in the same ways."""
    users: Tables | None = None
    """For `table` and `events`: a row for each user, with columns that `context` may name."""
    context: Annotated[list[str], BeforeValidator(_listed), Field(max_length=MAX_CONTEXT)] = []
    """What is known on arrival: columns of `users`, or of the log at a user's first row."""
    scale: RatingScale | None = None
    """The rating scale. Required for `table`; the other formats know their own."""
    unrated: Annotated[list[float | str], BeforeValidator(_listed)] = []
    """For `table`: the values that mean "no rating", such as `[0]`."""
    keep: dict[str, Condition] = {}
    """For `table` and `events`: the rows to use. By column: values, `not`, `min` and `max`."""
    liked: dict[str, Condition] = {}
    """For `events`: the events that are successes, in the form of `keep`. Default: all."""
    columns: Columns = Columns()
    """For `table` and `events`: the names of columns that are not recognised unasked."""
    encoding: str | dict[Literal["ratings", "events", "items", "users"], str] | None = None
    """Your tables' encoding, or one for each, as `{items: cp1251}`. Default: detected."""
    separator: str | None = None
    """The text between the cells of your tables. Default: detected."""
    sheet: str | None = None
    """The workbook's sheet that holds the ratings or events."""
    items_sheet: str | None = None
    """The workbook's sheet that holds the items."""
    date_format: str | None = None
    """The `strptime` format of your table's times, for dates such as 01/02/2024."""
    category: str = "Restaurants"
    """For `yelp`: keep the businesses in this category. An empty text keeps all."""
    domain: Literal["films", "restaurants"] | None = None
    """What the items are, for the claims that are about one kind. Default: by the format."""
    min_item_ratings: PositiveInt = 1
    """Studies leave out items with fewer ratings. A replay in time counts only the past."""
    item_list: File | None = None
    """Keep only the items whose ids this file lists, one a line."""
    sample_items: PositiveInt | None = None
    """Keep this many items, drawn by the seed among those that the items file lists."""
    attributes: Attributes = Attributes()
    """How item descriptions become binary attributes."""

    is_whole: ClassVar[bool] = True
    """False for some further rows of a data set, which need not be typical of it."""

    @property
    def date_order(self) -> int | None:
        """The order of day and month, where earlier rows have settled it."""
        return None

    def encoding_of(self, key: str) -> str | None:
        by_key: Any = self.encoding
        return by_key.get(key) if isinstance(by_key, dict) else by_key

    def in_force(self) -> dict[str, Any]:
        """The settings that have a value and a meaning for this format."""
        keys = self.model_dump(mode="json", exclude_none=True, exclude=_foreign_keys(self.format))
        idle = self._idle_attributes()
        keys["attributes"] = {
            key: value for key, value in keys["attributes"].items() if key not in idle
        }
        return {key: value for key, value in keys.items() if value not in ([], {})}

    @property
    def _lacks_items(self) -> bool:
        return self.format in OWN_FORMATS and self.items is None and not self.items_sheet

    def _idle_attributes(self) -> set[str]:
        if self._lacks_items:
            return set(Attributes.model_fields)
        idle = {"bins", "words"} if self.format not in OWN_FORMATS else set()
        idle |= {"genome"} if self.format != "movielens" else set()
        idle |= {"threshold"} if self.format not in ("movielens", *OWN_FORMATS) else set()
        return idle | ({"genres", "decades"} if self.format == "yelp" else set())

    @model_validator(mode="after")
    def _keys_fit_format(self) -> Self:
        hint = _HINTS.get(self.format, "")
        for key in sorted(_foreign_keys(self.format)):
            value = getattr(self, key)
            if _is_frame(value) or value != Dataset.model_fields[key].default:
                raise ValueError(
                    f"'{key}' has no meaning for format '{self.format}'. Remove it.{hint}"
                )
        required = {"table": ["ratings", "scale"], "events": ["events"], "movielens": ["source"]}
        for key in required.get(self.format, []):
            if getattr(self, key) is None:
                raise ValueError(f"format '{self.format}' needs the key '{key}'.{hint}")
        if len({"user", *self.context}) <= len(self.context):
            raise ValueError("`context` must name each column once, and none called `user`.")
        if self.format == "events" and self.columns.rating:
            raise ValueError("events have no rating column. Choose the successes with `liked`.")
        return self

    @model_validator(mode="after")
    def _item_keys_apply(self) -> Self:
        idle = [
            f"attributes.{key}"
            for key in sorted(self._idle_attributes())
            if getattr(self.attributes, key) != Attributes.model_fields[key].default
        ]
        if self._lacks_items:
            roles = ("attribute", "value", "weight")
            idle += [f"columns.{role}" for role in roles if getattr(self.columns, role)]
        if idle:
            reason = "without `items`" if self._lacks_items else f"for format '{self.format}'"
            hint = " Rows have no weights." if idle[0] == "columns.weight" else ""
            raise ValueError(f"'{idle[0]}' has no meaning {reason}. Remove it.{hint}")
        return self
