"""Which sizes, methods and variants a table or figure singles out, and what it calls them."""

from collections.abc import Iterable, Sequence

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.study import Study

MAX_LINES = 8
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


def baseline(study: Study) -> str:
    return (study.baselines or study.methods)[0]


def present(study: Study, spellings: Iterable[str]) -> list[str]:
    return [study.named[name] for name in spellings if name in study.named]


def featured(scores: Scores, variant: str, most: int = MAX_LINES) -> list[str]:
    """The leader, the baseline and the best two of each role, or else the next best. Best first."""
    study, ranking = scores.study, scores.ranking(variant)
    if len(ranking) <= most:
        return ranking
    roles = ("paper", "yardstick", "baseline", "user", "ours")
    groups = [sorted(study.with_role(role), key=ranking.index) for role in roles]
    groups.append(sorted(study.private, key=ranking.index))
    champions = [group[place] for place in (0, 1) for group in groups if place < len(group)]
    chosen = list(dict.fromkeys([ranking[0], baseline(study), *champions, *ranking[:5]]))
    return sorted(chosen[:most], key=ranking.index)


def featured_expansions(study: Study) -> list[str]:
    """Chosen by name and not by score, so that their gains are free of selection."""
    named = present(study, ["mr5", "ig5", "mr2>ig2", "mr2>lc2"])
    return named or study.with_role("paper")[:4]


def short_label(study: Study, variant: str) -> str:
    """A variant's values without their keys, where the values speak for themselves."""
    values = [study.setting(key, variant) for key in study.swept]
    if len(values) == 1 or all(isinstance(value, str) for value in values):
        return ", ".join(map(str, values))
    return variant


def file_suffix(study: Study, variant: str) -> str:
    place = study.main_first.index(variant)
    return f"-variant-{place + 1}" if place else ""
