"""What the protocols that rank a catalogue share: their keys and their steps."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.config.sections import Section
from firstrate.config.study_keys import StudySettings
from firstrate.core.cases import Cases
from firstrate.errors import InputError
from firstrate.methods.method import Method
from firstrate.protocols.protocol import DATA, Step, Variant
from firstrate.ranking.rehearsals import Rehearsals
from firstrate.scoring.expansions import score_expansions
from firstrate.scoring.recommender_tuning import tune_and_fit
from firstrate.scoring.recommenders import score_recommender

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


@dataclass(frozen=True)
class RankingSteps:
    """Makes the steps that fit and score each method on a fold's training set and split."""

    variant: Variant
    cases: partial[Cases]
    """Takes a training set, a split and sizes."""
    rehearse: partial[Rehearsals]
    """As `ranking.rehearsals` describes. It is also given `methods` if there are helpers."""
    helpers: dict[str, Method] = field(default_factory=dict)
    in_time: bool = False
    """Whether it replays the data set, which `cases` is then given as `data`."""

    @classmethod
    def in_order(
        cls,
        variant: Variant,
        cases: Callable[..., Cases],
        rehearse: Callable[..., Rehearsals],
        helpers: dict[str, Method] | None = None,
    ) -> "RankingSteps":
        """For a protocol with the keys `given` and `test`, whose users show their first items."""
        test, largest = variant.settings.test, variant.settings.given[-1]
        showing = partial(cases, test=test, largest=largest)
        return cls(variant, showing, partial(rehearse, test=test), helpers or {})

    def evaluations(self, training: Step, split: Step, repeat: int) -> Iterator[Step]:
        study = self.variant.settings
        settings = {"fold": training.settings["fold"], "repeat": repeat, "cases": self.cases}
        settings |= {"metrics": self.variant.metrics, "novelty": study.novelty}
        settings |= {"keep": study.predictions}
        if self.in_time and not repeat and settings["fold"] == study.folds - 1:
            settings["with_samples"] = True  # The latest fit is the one most like today's.
        replayed = {"data": DATA} if self.in_time else {}

        def evaluation(
            label: str,
            work: Callable[..., Any],
            scored: dict[str, Method],
            needed: dict[str, Method],
            **inputs: Step,
        ) -> Step:
            """The methods in `needed` must be fitted before those in `scored` can be."""
            for name, method in needed.items():
                if method.fit_seconds or method.is_tuned:
                    inputs[f"fitted_{name}"] = self._fitted(name, method, training)
            expanding = sum(method.seconds for name, method in needed.items() if name not in scored)
            return Step(
                "evaluate",
                work,
                settings | {"names": list(scored)},
                {"training": training, "split": split} | replayed | inputs,
                label,
                scored | needed | self.variant.metric_helpers,
                cells=len(scored),
                seconds=sum(method.seconds + expanding for method in scored.values()),
            )

        # Expansions share their work, but those that need another method must not rerun the rest.
        grids: dict[str, dict[str, Method]] = {}
        for name, method in self.variant.methods.items():
            if method.expression is None or method.is_tuned:
                yield evaluation(name, score_recommender, {name: method}, {name: method})
            else:
                shared = repr((method.params, *self._expanders(method)))
                grids.setdefault(shared, {})[name] = method
        similarity = self._fitted("similarity", SIMILARITY, training)
        for grid in grids.values():
            expanders = self._expanders(next(iter(grid.values())))
            label = "+".join(["expansions", *expanders])
            yield evaluation(label, score_expansions, grid, expanders, similarity=similarity)

    def final(self, name: str, training: Step) -> Step:
        """The step that fits one method, with its expanders, for serving."""
        method = self.variant.methods[name]
        expanders = {
            f"fitted_{part}": self._fitted(part, expander, training)
            for part, expander in self._expanders(method).items()
        }
        return self._fitted(name, method, training, expanders)

    def _expanders(self, method: Method) -> dict[str, Method]:
        """The methods that an expansion names beside the paper's four expanders."""
        names = other_expanders(from_lists(method.expression)) if method.expression else set()
        return {name: self.variant.helpers[name] for name in sorted(names)}

    def _fitted(
        self, name: str, method: Method, training: Step, expanders: Mapping[str, Step] | None = None
    ) -> Step:
        study = self.variant.settings
        trials = study.trials if method.is_tuned else 0
        settings: dict[str, Any] = {"name": name}
        methods = {name: method}
        if trials or "rehearsals" in method.needs:
            settings |= {"rehearse": self.rehearse, "sizes": study.study_sizes}
            methods |= self.helpers
        if self.in_time:  # A method's fallback for visitors is rehearsed even without trials.
            settings = {"rehearse": self.rehearse, "sizes": [0], "in_time": True} | settings
        if trials:
            settings |= {"trials": trials, "metric": self.variant.metrics[0]}
            methods |= self.variant.metric_helpers
        inputs = {"training": training, **(expanders or {})}
        seconds = method.fit_seconds * (1 + trials)
        return Step("train", tune_and_fit, settings, inputs, name, methods, seconds=seconds)
