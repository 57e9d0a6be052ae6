"""The typed configuration, and the only place for its defaults."""

import re
from math import ceil
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from firstrate.errors import suggest

MAX_SIZE = 10_000
MAX_FOLDS = 1_000


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def _spell_out_ranges(sizes: Any) -> Any:
    spelled: list[Any] = []
    for size in sizes if isinstance(sizes, list | tuple) else [sizes]:
        if isinstance(size, str) and (span := re.fullmatch(r"(\d+) *\.\. *(\d+)", size)):
            first, last = map(int, span.groups())
            if not first <= last <= MAX_SIZE:
                raise ValueError(f"the range {size} must rise and end by {MAX_SIZE:,}.")
            spelled += range(first, last + 1)
        else:
            spelled.append(size)
    return spelled


def _as_meant(value: Any) -> Any:
    """YAML takes `1e-3` for text, and jobs receive JSON, whose keys can only be text."""
    if isinstance(value, dict):
        if odd := [key for key in value if not isinstance(key, str)]:
            raise ValueError(f"keys must be text, not {odd[0]!r}. Use a list of pairs instead.")
        return {key: _as_meant(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(_as_meant, value)]
    is_number = isinstance(value, str) and re.fullmatch(r"[-+]?\d+\.?\d*[eE][-+]?\d+", value)
    return float(value) if is_number else value


File = Annotated[Path, AfterValidator(_beside_config)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=80)]
Sizes = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_SIZE)]],
    Field(min_length=1),
    BeforeValidator(_spell_out_ranges, json_schema_input_type=list[int | str] | int | str),
    AfterValidator(lambda sizes: sorted(set(sizes))),
]
Folds = Annotated[int, Field(ge=1, le=MAX_FOLDS)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                meant = {"sizes": "given", "given": "sizes"}.get(key, str(key))
                raise ValueError(f"unknown key '{key}'. {suggest(meant, known)}")
        return data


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


class UserMethod(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    target: Annotated[str, Field(alias="class", pattern=r"^\w+([./]\w+)*(\.|(\.py)?:)\w+$")]
    """`module.Class`: an installed module, or a Python file beside the config."""
    params: Annotated[dict[str, Any], AfterValidator(_as_meant)] = {}
    """The constructor's keyword arguments."""


class Study(Section):
    dataset: str
    """A name under `datasets`."""
    methods: Annotated[list[str], Field(min_length=1)]
    """The methods to compare."""
    baselines: list[str] | None = None
    """What the tests compare against. Default: the first method and any yardsticks."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Repeat the study, on the same users, for each combination of these settings."""
    predictions: bool = False
    """Also write `predictions.parquet`."""
    shards: Annotated[int, Field(ge=1, le=1_000)] | None = None
    """Jobs for each family of methods. Default: by the amount of work. Results do not change."""


class Hybrid(Section):
    small: Literal["algo1", "algo2"] = "algo2"
    """The method for up to `switch` ratings."""
    large: Literal["rf", "svr"] = "rf"
    """The method for more ratings."""
    switch: PositiveInt = 10
    """The largest number of ratings that `small` serves."""


class ContentStudy(Study):
    protocol: Literal["content"]
    """Predict a user's ratings from their own ratings and item attributes."""
    users: PositiveInt | Literal["all"] = 100
    """How many eligible users to draw, or `all`."""
    items_per_user: Annotated[int, Field(ge=2)] = 50
    """How many of each user's rated items to sample."""
    folds: Annotated[Folds, Field(ge=2)] = 10
    """How many test sets those items are cut into."""
    sizes: Sizes = [1, 2, 3, 5, 10, 20]
    """The numbers of training ratings. `1..20` stands for a range."""
    ask: Literal["random", "popular", "resolving", "informative"] = "random"
    """The order in which the training items are asked for."""
    round_predictions: bool = True
    """Round predictions to the rating grid. They are clipped to the scale either way."""
    solver: Literal["fast", "scip"] = "fast"
    """`scip` solves every hypercube cell with the textbook model, under `time_limit`."""
    time_limit: PositiveFloat | None = None
    """Seconds for a solve. Default: 2 for `scip`; none for `fast`, which is limited by work."""
    hybrid: Hybrid = Hybrid()
    """The parts of the method `hybrid`."""

    @model_validator(mode="after")
    def _sizes_fit_the_pool(self) -> Self:
        if self.folds > self.items_per_user:
            raise ValueError(f"{self.items_per_user} items allow at most that many folds.")
        pool = self.items_per_user - ceil(self.items_per_user / self.folds)
        if self.sizes[-1] > pool:
            raise ValueError(
                f"size {self.sizes[-1]} is larger than the training pool: {self.items_per_user} "
                f"items in {self.folds} folds leave {pool}. Use sizes up to {pool}, or raise "
                "items_per_user."
            )
        return self

    @property
    def solve_seconds(self) -> float | None:
        return self.time_limit or (2.0 if self.solver == "scip" else None)


class Knn(Section):
    neighbors: Annotated[int, Field(ge=1, le=10_000)] = 25
    """How many of the most similar users make the neighbourhood."""
    similarity: Literal["pearson", "corated_cosine", "cosine"] = "pearson"
    """The similarity between users."""
    scoring: Literal["mean", "sum"] = "mean"
    """The neighbours' similarity-weighted mean rating, or that sum undivided."""


class GivenNStudy(Study):
    protocol: Literal["given_n"]
    """Rank the catalogue from N of a user's ratings and everyone else's."""
    users: PositiveInt | Literal["all"] = 200
    """Evaluation users in each fold. `all` deals every eligible user into the folds."""
    folds: Folds = 1
    """Disjoint groups of evaluation users, each with its own training set."""
    given: Sizes = [2, 5, 10]
    """The numbers of ratings that a user shows."""
    knn: Knn = Knn()
    """The user-kNN behind `knn` and every expansion."""
    training_share: Annotated[float, Field(gt=0, le=1)] = 0.9
    """The share of the other users' ratings that methods train on."""
    relevant_rating: float | None = None
    """The rating from which a test item is relevant. Default: 0.8 of the scale's maximum."""
    max_model_items: Annotated[int, Field(ge=2, le=14_000)] = 6_000
    """`ease` and `newcomer` model at most this many of the most rated items."""

    @property
    def sizes(self) -> list[int]:
        return self.given


AnyStudy = ContentStudy | GivenNStudy


class Config(Section):
    seed: Annotated[int, Field(ge=0)] = 0
    """All randomness derives from this number."""
    datasets: dict[Name, Dataset]
    """The data sets, by name."""
    methods: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], UserMethod] = {}
    """Your own methods, by name."""
    studies: dict[Name, Annotated[AnyStudy, Field(discriminator="protocol")]] = {}
    """The studies, by name."""
