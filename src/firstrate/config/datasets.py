"""A data set's keys, and the only place for their defaults."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from firstrate.config.sections import File, Section


class RatingScale(Section):
    min: float
    """The lowest rating."""
    max: float
    """The highest rating."""
    step: PositiveFloat = 1
    """The gap between two neighbouring ratings."""

    @model_validator(mode="after")
    def _whole_steps(self) -> Self:
        steps = (self.max - self.min) / self.step
        if round(steps) < 1 or abs(steps - round(steps)) > 1e-6:
            raise ValueError("max must lie a whole number of steps above min.")
        return self


class Columns(Section):
    user: str | None = None
    """The column of user ids, if it has no common name."""
    item: str | None = None
    """The column of item ids, in both files."""
    rating: str | None = None
    """The column of ratings."""
    timestamp: str | None = None
    """The column that says which of two ratings of one item is the later."""
    title: str | None = None
    """The items file's column of titles."""
    attribute: str | None = None
    """A long items file's column of attribute names."""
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
    columns: list[str] | None = None
    """The items file's columns to use. Default: all but the id, the title and free text."""
    include: list[str] | None = None
    """The attributes to keep, by name. Default: all, or for Yelp the restaurant attributes."""
    min_items: PositiveInt = 1
    """Drop attributes that fewer items have."""


class Dataset(Section):
    format: Literal["demo", "table", "movielens", "netflix", "yelp"]
    """The layout of the files."""
    source: str | None = None
    """For `movielens`, `netflix` and `yelp`: a known release, or an archive's or folder's path."""
    url: str | None = None
    """Download the release from this address instead."""
    checksum: str | None = None
    """The download's expected checksum instead, as `md5:...` or `sha256:...`."""
    ratings: File | None = None
    """For `table`: the file of user, item, rating and optional timestamp."""
    items: File | None = None
    """For `table`: the file of item, optional title and attribute columns."""
    scale: RatingScale | None = None
    """The rating scale. Required for `table`; the other formats know their own."""
    columns: Columns = Columns()
    """For `table`: the names of columns that are not recognised unasked."""
    encoding: str | None = None
    """For `table`: the text encoding. Default: detected."""
    separator: str | None = None
    """For `table`: the text between cells. Default: detected."""
    sheet: str | None = None
    """For `table`: the workbook's sheet that holds the ratings."""
    items_sheet: str | None = None
    """For `table`: the workbook's sheet that holds the items."""
    date_format: str | None = None
    """For `table`: the timestamps' `strptime` format, for dates such as 01/02/2024."""
    category: str = "Restaurants"
    """For `yelp`: keep the businesses in this category. An empty text keeps all."""
    domain: Literal["films", "restaurants"] | None = None
    """What the items are, for the claims that are about one kind. Default: by the format."""
    min_item_ratings: PositiveInt = 1
    """Drop items with fewer ratings."""
    item_list: File | None = None
    """Keep only the items whose ids this file lists, one a line."""
    sample_items: PositiveInt | None = None
    """Keep this many items, drawn by the seed."""
    attributes: Attributes = Attributes()
    """How item descriptions become binary attributes."""

    @model_validator(mode="after")
    def _keys_fit_format(self) -> Self:
        table = {"ratings", "items", "columns", "encoding", "separator", "date_format"}
        table |= {"sheet", "items_sheet"}
        release = {"source", "url", "checksum"}
        own = {"demo": set(), "table": table, "yelp": release | {"category"}}
        for key in sorted((table | release | {"category"}) - own.get(self.format, release)):
            if getattr(self, key) != Dataset.model_fields[key].default:
                raise ValueError(f"'{key}' has no meaning for format '{self.format}'. Remove it.")
        required = {"table": ["ratings", "scale"], "movielens": ["source"]}
        for key in required.get(self.format, []):
            if getattr(self, key) is None:
                raise ValueError(f"format '{self.format}' needs the key '{key}'.")
        return self
