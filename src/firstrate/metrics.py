"""The metrics by name. A new one is a function and a line in `METRICS`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers, Texts
from firstrate.core.cases import Cases
from firstrate.errors import InputError, suggest
from firstrate.seeds import Keys

MAX_CUTOFF = 1000
# The share of the rated items, from the most rated down, that are not the long tail.
HEAD_SHARE = 0.2


class JudgedItems(NamedTuple):
    """One entry for each column of some cases: the training data's items, then the further ones."""

    ids: Texts
    keys: Keys
    counts: Integers
    """How many users of the training data have met each."""
    listable: int
    """How many of them the site knows by the end of the cases."""
    training_users: int


class Lists(NamedTuple):
    """What a metric of lists reads."""

    items: JudgedItems
    cases: Cases
    users: Integers
    """Each list's place among the cases."""
    hit_list: Integers
    """The list of each relevant item that was listed. They are sorted by list, then by rank."""
    hit_rank: Integers
    """Its rank, from 1."""
    listed: NDArray[np.bool_]
    top: Integers
    """Lists x ranks, filled with -1. It is only there for a metric that `reads_items`."""

    @property
    def relevant(self) -> Integers:
        return self.cases.relevant.sizes[self.users]

    @property
    def hits_so_far(self) -> Integers:
        return np.arange(len(self.hit_list)) - np.searchsorted(self.hit_list, self.hit_list) + 1

    def total(self, gains: Any, cutoff: int | None) -> Floats:
        """Each list's sum of the gains of its hits up to the cut-off."""
        within = self.hit_rank <= (cutoff or np.inf)
        return np.bincount(self.hit_list, within * gains, len(self.users)).astype(np.float64)

    def mean(self, item_values: NDArray[Any], cutoff: int) -> Floats:
        top = self.top[:, :cutoff]
        return (item_values[top] * (top >= 0)).sum(axis=1) / np.maximum((top >= 0).sum(axis=1), 1)


class Predictions(NamedTuple):
    """What a metric of predicted ratings reads: one user's test items."""

    actual: Floats
    predicted: Floats


@dataclass(frozen=True)
class Metric:
    title: str
    summary: str
    """One sentence. `{top}` stands for the part of a list that counts."""
    function: Callable[..., Any]
    judges: Literal["lists", "predictions"] = "lists"
    direction: int = 1
    """1 where a higher value is better, -1 where a lower one is."""
    low: float | None = 0
    high: float | Literal["span"] | None = 1
    """`span` is that of the rating scale, and None is no bound."""
    cutoff: int | None = None
    """How far down a list it looks. None is the whole list."""
    reads_items: bool = False
    pool: Callable[[Sequence[Any]], Floats] | None = None
    """For a metric that is no mean over users: from all users' raw values to one number each."""
    name: str = ""

    def measure(self, judged: Lists | Predictions) -> Any:
        return self.function(judged, self.cutoff)

    def facts(self) -> dict[str, Any]:
        """What `study.json` records."""
        keys = ("name", "title", "direction", "low", "high", "summary")
        return {key: getattr(self, key) for key in keys}


def _ndcg(lists: Lists, cutoff: int | None) -> Floats:
    reachable = np.minimum(lists.relevant, cutoff or lists.relevant)
    ideal = np.cumsum(1 / np.log2(np.arange(reachable.max(initial=0)) + 2))
    return lists.total(1 / np.log2(lists.hit_rank + 1), cutoff) / ideal[reachable - 1]


def _novelty(lists: Lists, cutoff: int) -> Floats:
    items = lists.items
    return lists.mean(np.log2((items.training_users + 1) / (items.counts + 1)), cutoff)


def _long_tail(lists: Lists, cutoff: int) -> Floats:
    counts = lists.items.counts
    return lists.mean(counts < np.quantile(counts[counts > 0], 1 - HEAD_SHARE), cutoff)


def _covered(lists: Lists, cutoff: int) -> list[list[int]]:
    """The catalogue's size, then a key for each listed item that is the same in every fold."""
    keys = (lists.items.keys >> np.uint64(1)).astype(np.int64)
    return [[lists.items.listable, *keys[row[row >= 0]].tolist()] for row in lists.top[:, :cutoff]]


def _jackknife_coverage(covered: Sequence[Any]) -> Floats:
    """Values whose mean is the coverage, and whose standard error is the jackknife's.

    Leaving a user out loses the items that are on their list alone.

    >>> _jackknife_coverage([[10, 1, 2], [10, 1, 3], [10, 1, 2]]).mean().round(6).item()
    0.3
    """
    users, catalogue = len(covered), max(row[0] for row in covered)
    owners = np.repeat(np.arange(users), [len(row) - 1 for row in covered])
    items = np.fromiter((key for row in covered for key in row[1:]), np.int64)
    _, which, counts = np.unique(items, return_inverse=True, return_counts=True)
    alone = np.bincount(owners, counts[which] == 1, users)
    return (len(counts) + (users - 1) * (alone - alone.mean())) / catalogue


METRICS = {
    "p": Metric(
        "P",
        "Precision: the share of {top} that the user went on to like.",
        lambda lists, k: lists.total(1, k) / k,
        cutoff=10,
    ),
    "recall": Metric(
        "Recall",
        "The share of the items that the user went on to like that are in {top}.",
        lambda lists, k: lists.total(1, k) / lists.relevant,
        cutoff=10,
    ),
    "ndcg": Metric(
        "nDCG", "Liked items in {top}, counted less the lower they stand, where 1 is ideal.", _ndcg
    ),
    "hit": Metric(
        "Hit rate",
        "The share of users who have a liked item in {top}.",
        lambda lists, k: lists.total(lists.hits_so_far == 1, k),
        cutoff=10,
    ),
    "mrr": Metric(
        "MRR",
        "One over the rank of the first liked item in {top}.",
        lambda lists, k: lists.total((lists.hits_so_far == 1) / lists.hit_rank, k),
    ),
    "ap": Metric(
        "MAP",
        "The precision at each liked item in {top}, averaged over all that the user liked.",
        lambda lists, k: lists.total(lists.hits_so_far / lists.hit_rank, k) / lists.relevant,
    ),
    "coverage": Metric(
        "Coverage",
        "The share of the catalogue that is in {top} of at least one evaluated user.",
        _covered,
        cutoff=10,
        reads_items=True,
        pool=_jackknife_coverage,
    ),
    "novelty": Metric(
        "Novelty",
        "How rare the items in {top} are, in bits: one more means half as many users.",
        _novelty,
        high=None,
        cutoff=10,
        reads_items=True,
    ),
    "long_tail": Metric(
        "Long tail",
        "The share of {top} that is outside the most rated fifth of the items.",
        _long_tail,
        cutoff=10,
        reads_items=True,
    ),
    "empty": Metric(
        "Share of empty lists",
        "The share of users who got no list at all. They score 0 on the other metrics.",
        lambda lists, _: 1.0 - lists.listed,
        direction=-1,
        cutoff=1,
    ),
    "mae": Metric(
        "MAE",
        "The mean distance between a predicted rating and the real one.",
        lambda judged, _: np.abs(judged.predicted - judged.actual).mean(),
        "predictions",
        direction=-1,
        high="span",
    ),
    "rmse": Metric(
        "RMSE",
        "The root of a user's mean squared error, which weighs large misses more.",
        lambda judged, _: np.sqrt(np.square(judged.predicted - judged.actual).mean()),
        "predictions",
        direction=-1,
        high="span",
    ),
}
_ALSO_KNOWN_AS = {
    "precision": "p",
    "hit_rate": "hit",
    "hr": "hit",
    "map": "ap",
    "tail": "long_tail",
}


def pooling_of(name: str) -> Callable[[Sequence[Any]], Floats] | None:
    metric = METRICS.get(stem_of(name).lower())
    return metric.pool if metric else None


def stem_of(name: str) -> str:
    return name.partition("@")[0]


def metric_named(name: str, own: Metric | None = None) -> Metric:
    """A built-in metric, or the user's `own`, at the cut-off that follows an @.

    >>> metric_named("ndcg@20").title
    'nDCG@20'
    """
    stem, at, depth = name.partition("@")
    metric = own or METRICS.get(_ALSO_KNOWN_AS.get(stem.lower(), stem.lower()))
    if metric is None:
        hint = suggest(stem, [*METRICS, *_ALSO_KNOWN_AS])
        raise InputError(f"'{name}' is no metric. {hint} Name your own as module.function.")
    if "{top}" not in metric.summary:
        if at:
            raise InputError(f"the metric '{stem}' takes no cut-off.")
        return replace(metric, name=name)
    if at and not (re.fullmatch("[0-9]{1,9}", depth) and 1 <= int(depth) <= MAX_CUTOFF):
        raise InputError(f"'{name}' needs a cut-off from 1 to {MAX_CUTOFF:,}, as in {stem}@10.")
    cutoff = int(depth) if at else metric.cutoff
    return replace(
        metric,
        name=name,
        cutoff=cutoff,
        title=f"{metric.title}@{cutoff}" if cutoff else metric.title,
        summary=metric.summary.format(top=f"the top {cutoff}" if cutoff else "the whole list"),
    )
