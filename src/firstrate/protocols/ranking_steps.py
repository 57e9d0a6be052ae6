"""What the protocols that rank a catalogue share: their keys, their splits' rows, their steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.collaborative.training import Training
from firstrate.config.sections import Section
from firstrate.config.study_keys import StudySettings
from firstrate.errors import InputError
from firstrate.methods.method import Method
from firstrate.protocols.protocol import SCORING, Step, Variant
from firstrate.ranking.cases import Cases
from firstrate.seeds import name_keys, pair_keys

Rehearsals = Iterator[tuple[Training, dict[int, Cases]]]
# What all of a fold's expansions share, whatever their kNN's settings.
SIMILARITY = Method(
    "firstrate.collaborative.knn.item_similarity", "ItemSimilarity", "expander", "paper", "", ""
)


class Knn(Section):
    neighbors: Annotated[int, Field(ge=1, le=10_000)] = 25
    """How many of the most similar users make the neighbourhood."""
    similarity: Literal["pearson", "corated_cosine", "cosine"] | None = None
    """The similarity between users. Default: `pearson`, or `cosine` on events."""
    scoring: Literal["mean", "sum"] | None = None
    """The neighbours' weighted `mean` rating (the default), or that `sum` (on events)."""


class RankingSettings(StudySettings):
    knn: Knn = Knn()
    """The user-kNN behind `knn` and every expansion."""
    relevant_rating: float | None = None
    """The rating from which an item counts as liked. Default: 0.8 of the scale's maximum."""
    max_model_items: Annotated[int, Field(ge=2, le=14_000)] = 6_000
    """`ease` and `newcomer` model at most this many of the most rated items."""
    novelty: Annotated[float, Field(ge=0, le=1)] = 0
    """How far to reorder each method's 200 best items towards the least rated, from 0 to 1."""

    def for_data(self, is_events: bool) -> Self:
        if is_events and self.relevant_rating is not None:
            raise InputError("events have no `relevant_rating`. Choose the successes with `liked`.")
        similarity, scoring = ("cosine", "sum") if is_events else ("pearson", "mean")
        knn = {
            "similarity": self.knn.similarity or similarity,
            "scoring": self.knn.scoring or scoring,
        }
        return self.model_copy(update={"knn": self.knn.model_copy(update=knn)})

    def offers(self) -> dict[str, Any]:
        return super().offers() | {"max_items": self.max_model_items} | self.knn.model_dump()


def split_rows(
    source: Training,
    users: NDArray[np.int64],
    folds: NDArray[np.int64],
    seed: int,
    in_time_order: bool = False,
) -> pd.DataFrame:
    """A row for each rating of `users`, in the order of a seeded hash, or of time and then that.

    The index says where each rating stands in `source`.
    """
    start, items, codes, levels = source.rows
    counts = np.diff(start)[users]
    user_keys = name_keys(seed, "shown by user", source.users[users])
    item_keys = name_keys(seed, "shown item", source.items)
    times = source.times if in_time_order else None
    entries = np.empty(counts.sum(), np.int64)
    offsets = np.cumsum(counts) - counts
    for first, count, key, at in zip(start[users], counts, user_keys, offsets, strict=True):
        own = slice(first, first + count)
        keys = pair_keys(item_keys[items[own]], key)
        order = np.argsort(keys) if times is None else np.lexsort((keys, times[own]))
        entries[at : at + count] = first + order
    columns = {
        "user": pd.array(source.users[users], "str").repeat(counts),
        "fold": np.repeat(folds.astype(np.int32), counts),
        "item": pd.array(source.items, "str").take(items[entries]),
        "rating": levels[codes[entries]],
        "position": (np.arange(len(entries)) - np.repeat(offsets, counts)).astype(np.int32),
    }
    timed = {} if times is None else {"time": times[entries]}
    return pd.DataFrame(columns | timed, entries, copy=False)


@dataclass(frozen=True)
class RankingSteps:
    """From a fold's training set and split to the steps that fit and score each method."""

    variant: Variant
    protocol: str
    """Its module has `cases` and `rehearse`."""
    showing: dict[str, Any]
    """The settings of both."""
    helpers: dict[str, Method] = field(default_factory=dict)
    """What `rehearse` needs."""

    def evaluations(self, training: Step, split: Step, repeat: int) -> Iterator[Step]:
        study = self.variant.settings
        told = {"fold": training.settings["fold"], "repeat": repeat, "protocol": self.protocol}
        told |= {"showing": self.showing | {"largest": study.study_sizes[-1]}}
        told |= {"metrics": self.variant.metrics, "novelty": study.novelty}
        told |= {"keep": study.predictions}

        def evaluation(
            family: str,
            work: str,
            methods: dict[str, Method],
            used: dict[str, Method],
            **more: Step,
        ) -> Step:
            """`methods` are scored, and `used` must be fitted for that."""
            dear = {name: it for name, it in used.items() if it.fit_seconds or it.is_tuned}
            more |= {
                f"fitted_{name}": self._fitted(name, it, training) for name, it in dear.items()
            }
            parts = sum(it.seconds for name, it in used.items() if name not in methods)
            adapters = sorted({module for it in used.values() for module in it.adapters})
            return Step(
                "evaluate",
                f"{SCORING}.{work}",
                told | {"names": list(methods)},
                {"training": training, "split": split} | more,
                {"family": family[:100]},
                methods | used | self.variant.metric_helpers,
                (f"firstrate.protocols.{self.protocol}", *adapters),
                cells=len(methods),
                seconds=sum(it.seconds + parts for it in methods.values()),
            )

        # Expansions share their work, but those that need another method must not rerun the rest.
        grids: dict[str, dict[str, Method]] = {}
        for name, method in self.variant.methods.items():
            if method.expression is None or method.is_tuned:
                alone = {name: method}
                yield evaluation(name, "recommenders:score_recommender", alone, alone)
            else:
                grids.setdefault(repr((method.params, *self._parts(method))), {})[name] = method
        similarity = self._fitted("similarity", SIMILARITY, training)
        for grid in grids.values():
            parts = self._parts(next(iter(grid.values())))
            family, work = "+".join(["expansions", *parts]), "expansions:score_expansions"
            yield evaluation(family, work, grid, parts, similarity=similarity)

    def final(self, name: str, training: Step) -> Step:
        """The step that fits one method, with its expanders, for serving."""
        method = self.variant.methods[name]
        parts = self._parts(method).items()
        fitted = {f"fitted_{part}": self._fitted(part, it, training) for part, it in parts}
        return self._fitted(name, method, training, fitted)

    def _parts(self, method: Method) -> dict[str, Method]:
        names = other_expanders(from_lists(method.expression)) if method.expression else set()
        return {name: self.variant.helpers[name] for name in sorted(names)}

    def _fitted(
        self, name: str, method: Method, training: Step, parts: Mapping[str, Step] | None = None
    ) -> Step:
        study = self.variant.settings
        trials = study.trials if method.is_tuned else 0
        told: dict[str, Any] = {"name": name}
        methods, modules = {name: method}, method.adapters
        if trials or "rehearsals" in method.needs:
            told["rehearsal"] = self.showing | {
                "protocol": self.protocol,
                "sizes": study.study_sizes,
            }
            methods |= self.helpers
            modules += (f"firstrate.protocols.{self.protocol}", "firstrate.protocols.given_n")
        if trials:
            told |= {"trials": trials, "metric": self.variant.metrics[0]}
            methods |= self.variant.metric_helpers
        return Step(
            "train",
            f"{SCORING}.recommender_tuning:tune_and_fit",
            told,
            {"training": training, **(parts or {})},
            {"method": name},
            methods,
            modules,
            seconds=method.fit_seconds * (1 + trials),
        )
