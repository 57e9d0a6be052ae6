"""Which sizes, methods and variants a table or figure singles out, and what it calls them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.study import EMPTY, Study
from firstrate.config.durations import seconds_in

MAX_LINES = 8
_KINDS = {
    "paper": "from a paper",
    "yardstick": "simple baseline",
    "ours": "firstrate's own",
    "user": "your own",
}
_ROUND_SIZES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]


def landmarks(sizes: Sequence[int], most: int = 6) -> list[int]:
    """A few sizes that span the study, with the cold start among them.

    >>> landmarks(range(1, 451))
    [1, 2, 5, 10, 50, 450]
    >>> landmarks(range(2, 11))
    [2, 3, 4, 5, 7, 10]
    """
    if len(sizes) <= most:
        return list(sizes)
    chosen = {sizes[0], sizes[-1], *(size for size in _ROUND_SIZES[:4] if size in sizes)}
    while len(chosen) < most:
        rest = [size for size in sizes if size not in chosen]
        rest = [size for size in rest if size in _ROUND_SIZES] or rest
        gaps = abs(np.log1p(rest)[:, None] - np.log1p(sorted(chosen))).min(axis=1)
        chosen.add(rest[int(gaps.argmax())])
    return sorted(chosen)


def paper_size(scores: Scores, variant: str) -> int:
    """Where the paper's one-size tables stand: the largest ℓ, or N = 2 or the smallest."""
    sizes = scores.scored_sizes(variant)
    if scores.study.paper == "hypercube":
        return sizes[-1]
    return 2 if 2 in sizes else sizes[0]


def paper_metrics(study: Study) -> list[str]:
    """The first two metrics, as the HOPE paper's tables and figures have."""
    return [name for name in study.metrics if name != EMPTY][:2]


def baseline(study: Study) -> str:
    return (study.baselines or study.methods)[0]


def kind(study: Study, method: str) -> str:
    if method in study.plain:
        return "plain list"
    return _KINDS.get(study.roles[method], study.roles[method])


def slug(text: str) -> str:
    """A metric's part of a file name.

    >>> slug("nDCG@10"), slug("my/score")
    ('ndcg-at-10', 'my-score')
    """
    return re.sub(r"\W+", "-", text.lower().replace("@", "-at-"))


def present(study: Study, spellings: Iterable[str]) -> list[str]:
    return [study.named[name] for name in spellings if name in study.named]


def featured(scores: Scores, variant: str, most: int = MAX_LINES) -> list[str]:
    """The leaders, the baseline and the best two of each kind, best first."""
    study, ranking = scores.study, scores.ranking(variant)
    if len(ranking) <= most:
        return ranking
    kinds = dict.fromkeys(kind(study, method) for method in ranking)
    groups = [[method for method in ranking if kind(study, method) == each] for each in kinds]
    groups.append(sorted(study.private, key=ranking.index))
    champions = [group[place] for place in (0, 1) for group in groups if place < len(group)]
    chosen = list(dict.fromkeys([*ranking[:2], baseline(study), *champions, *ranking[:5]]))
    return sorted(chosen[:most], key=ranking.index)


def featured_expansions(study: Study) -> list[str]:
    """Chosen by name and not by score, so that their gains are free of selection."""
    named = present(study, ["mr5", "ig5", "mr2>ig2", "mr2>lc2"])
    return named or study.with_role("paper")[:4]


def by_freshness(study: Study, variant: str) -> dict[str, str]:
    """For each swept `refresh`, from the shortest, the variant that is otherwise like this one."""
    if "refresh" not in study.swept:
        return {}
    found = {study.setting("refresh", v): v for v in study.differing_in("refresh", variant)}
    return {refresh: found[refresh] for refresh in sorted(found, key=seconds_in)}


def short_label(study: Study, variant: str) -> str:
    """A variant's values without their keys, where the values speak for themselves."""
    values = [study.setting(key, variant) for key in study.swept]
    if len(values) == 1 or all(isinstance(value, str) for value in values):
        return ", ".join(map(str, values))
    return variant


def file_suffix(study: Study, variant: str, section: str = "") -> str:
    """What tells a variant's files apart: its data set if several are swept, and its place."""
    if section in ("datasets", "variants"):  # Only the main variant has these, for all.
        return ""
    place = study.same_users(variant).index(variant)
    dataset = f"-on-{study.data(variant)['dataset']}" if "dataset" in study.swept else ""
    return dataset + (f"-variant-{place + 1}" if place else "")
