"""The keys that every study has. Each protocol adds its own."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from firstrate.config.sections import Section

MAX_SIZE = 10_000
MAX_FOLDS = 1_000


def _spell_out_ranges(sizes: Any) -> Any:
    spelled: list[Any] = []
    for size in sizes if isinstance(sizes, list | tuple | range) else [sizes]:
        if isinstance(size, str) and (span := re.fullmatch(r"(\d+) *\.\. *(\d+)", size)):
            first, last = map(int, span.groups())
            if not first <= last <= MAX_SIZE:
                raise ValueError(f"the range {size} must rise and end by {MAX_SIZE:,}.")
            spelled += range(first, last + 1)
        else:
            spelled.append(size)
    return spelled


Sizes = Annotated[
    list[Annotated[int, Field(ge=0, le=MAX_SIZE)]],
    Field(min_length=1),
    BeforeValidator(_spell_out_ranges, json_schema_input_type=list[int | str] | int | str),
    AfterValidator(lambda sizes: sorted(set(sizes))),
]
Folds = Annotated[int, Field(ge=1, le=MAX_FOLDS)]


class Hybrid(Section):
    small: Literal["algo1", "algo2"] = "algo2"
    """The method for up to `switch` ratings."""
    large: Literal["rf", "svr"] = "rf"
    """The method for more ratings."""
    switch: PositiveInt = 10
    """The largest number of ratings that `small` serves."""


class StudySettings(Section):
    protocol: str
    """How methods are tested: `arrivals`, `interview`, `given_n`, `content`, or your own."""
    dataset: str | None = None
    """A name under `datasets`. It is required, unless the sweep runs over `dataset`."""
    methods: Annotated[list[str], Field(min_length=1)]
    """The methods to compare."""
    metrics: Annotated[list[str], Field(min_length=1, max_length=50)] | None = None
    """What to measure. The first decides the verdict. Default: by the protocol."""
    incumbent: str | None = None
    """The one of `methods` that is in use today. The answer gives the lift over it."""
    baselines: list[str] | None = None
    """What tests compare against. Default: the incumbent or first method, and the simple ones."""
    trials: Annotated[int, Field(ge=0, le=10_000)] = 20
    """How many settings each tuned method may try. With 0, all keep their defaults."""
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    """How often to redraw all that is random, for the same users."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Repeat the study for each combination of these settings, or of `METHOD.PARAMETER`."""
    predictions: bool = False
    """Also write `predictions.parquet`."""
    shards: Annotated[int, Field(ge=1, le=1_000)] | None = None
    """Jobs for each method. Default: by the amount of work. Results do not change."""

    @property
    def study_sizes(self) -> list[int]:
        """The numbers of ratings shown, or of questions asked."""
        raise NotImplementedError

    @property
    def strategy(self) -> str | None:
        """The name of the strategy that picks questions from the whole catalogue, if any."""
        return None

    def for_data(self, is_events: bool) -> Self:
        """These settings, with the defaults that depend on the kind of data."""
        return self

    def offers(self) -> dict[str, Any]:
        """The values for the parameters that built-in methods take from a study."""
        return {"solver": "fast", "time_limit": None} | Hybrid().model_dump()
