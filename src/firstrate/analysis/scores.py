"""A study's scores as one array, with a column for each user."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.columns import Axes, read_columns, read_user_means
from firstrate.analysis.statistics import Fits, Sample, average
from firstrate.analysis.study import Study
from firstrate.arrays import Floats, Integers


class Scores:
    """`values[variant, metric, size, method, user]` is NaN where a user has no score.

    A user's folds and repeats are averaged. But where repeats are all that varies the fits, each
    has its own copy of the users' columns, as `Fits` describes.
    """

    def __init__(self, results: Path) -> None:
        self.study = Study(results)
        self.variants = list(self.study.variants)
        self.methods = self.study.methods
        self.user_facts = read_columns(results / "users.parquet")
        users = set(self.user_facts["user"])
        self.users: list[str] = sorted(users, key=lambda user: (len(user), user))
        self.sizes: list[int] = sorted(self.study.facts["sizes"])
        self.metrics = list(self.study.metrics)
        axes = Axes(self.variants, self.metrics, self.sizes, self.methods, self.users)
        repeats = self.study.setting("repeats") if self.study.fits_vary_by == "repeat" else 1
        self._repeats: int = repeats
        self._places: dict[str, Integers] = {}
        self._fits: dict[str, Fits] = {}
        self.values = read_user_means(results / "scores.parquet", axes, repeats)

    def fits(self, variant: str) -> Fits:
        """Which fit served each of a variant's users."""
        if variant not in self._fits:
            has_folds = self.study.fits_vary_by == "fold" and "fold" in self.user_facts
            folds = self.user_column(variant, "fold") if has_folds else None
            self._fits[variant] = Fits(folds, self._repeats)
        return self._fits[variant]

    def sample(self, variant: str, values: Floats) -> Sample:
        """For intervals and tests of a variant's scores, or of differences between them."""
        return Sample.of(values, self.fits(variant))

    def count_users(self, chosen: Any) -> Any:
        """How many users a mask over the columns chooses."""
        return chosen.sum(axis=-1) // self._repeats

    def block(self, variant: str, metric: str | None = None) -> Floats:
        """Sizes x methods x users, for the study's main metric unless another is named."""
        metric = metric or self.study.metric
        return self.values[self.variants.index(variant), self.metrics.index(metric)]

    def at(self, variant: str, size: int | None = None, metric: str | None = None) -> Floats:
        """Methods x users at one size, or with each user's scores averaged over all sizes."""
        block = self.block(variant, metric)
        return average(block, axis=0) if size is None else block[self.sizes.index(size)]

    def user_rows(self, variant: str) -> dict[str, int]:
        """Where in `user_facts` each of a variant's users is."""
        dataset, users = self.study.data(variant)["dataset"], self.user_facts["user"]
        datasets = self.user_facts.get("dataset") or [dataset] * len(users)
        return {user: row for row, user in enumerate(users) if datasets[row] == dataset}

    def user_column(self, variant: str, name: str, dtype: type = float) -> NDArray[Any]:
        """A column of `users.parquet` for each column of scores. Another data set's are missing."""
        dataset = self.study.data(variant)["dataset"]
        if dataset not in self._places:
            rows = self.user_rows(variant)
            self._places[dataset] = np.array([rows.get(user, -1) for user in self.users])
        column: NDArray[Any] = np.array([*self.user_facts[name], None], dtype)
        return np.tile(column[self._places[dataset]], self._repeats)

    def scored_users(self, variant: str) -> dict[int, int]:
        """How many users were scored at each size."""
        counts = self.count_users((~np.isnan(self.block(variant))).any(axis=1))
        return dict(zip(self.sizes, counts.tolist(), strict=True))

    def mean(self, variant: str, method: str, size: int | None = None) -> float:
        """A method's main score, at one size or on average over all."""
        return float(average(self.pooled(variant, method, self.sizes if size is None else [size])))

    def pooled(
        self, variant: str, method: str, sizes: Iterable[int], metric: str | None = None
    ) -> Floats:
        """Each user's score, averaged over some sizes."""
        rows = np.searchsorted(self.sizes, list(sizes))
        return average(self.block(variant, metric)[rows, self.methods.index(method)], axis=0)

    def summary_of(self, variant: str, method: str) -> dict[str, Any] | None:
        """What a model's `about` tells of this study, if it compared the method."""
        if method not in self.methods:
            return None
        study, mean = self.study, self.mean(variant, method)
        found = {"name": study.name, "metric": study.main_metric.title, "score": mean}
        return found | {"sizes": self.sizes, "refresh": study.setting("refresh", variant)}

    def scored_sizes(self, variant: str) -> list[int]:
        """The sizes at which any user was scored."""
        scored = ~np.isnan(self.block(variant)).all(axis=(1, 2))
        return np.array(self.sizes)[scored].tolist()

    def ranking(
        self, variant: str, metric: str | None = None, size: int | None = None
    ) -> list[str]:
        """The methods from best to worst, at one size or on average over all."""
        means = average(self.at(variant, size, metric))
        merit = self.study.metrics[metric or self.study.metric].direction * means.round(12)
        return [self.methods[place] for place in np.argsort(-merit, kind="stable")]
