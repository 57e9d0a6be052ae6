"""Claims as comparisons named in advance, judged by our rule and by the paper's own test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, Fits, Sample, average, ratio_interval
from firstrate.analysis.study import Study, spans
from firstrate.arrays import Floats

SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"
NOT_TESTED = "not tested by this run"
# Just above the widest gap, 2.9%, that the hypercube paper's Table 9 calls no difference.
MARGIN = 0.03


@dataclass(frozen=True)
class Comparison:
    """A method's relative gain over a rival, said to lie above `floor` and below `ceiling`.

    Several pairs are averaged, as far as the run has both of a pair's methods. So are the sizes.
    """

    pairs: Sequence[tuple[str, str]]
    sizes: range
    floor: float = 0
    ceiling: float | None = None
    metric: str | None = None
    """Where it is not the paper's main one."""
    rival_sizes: range | None = None
    title: str | None = None

    @property
    def label(self) -> str:
        return self.title or " against ".join(self.pairs[0])

    @property
    def expectation(self) -> str:
        if self.ceiling is not None:
            return f"within {self.ceiling:.0%}"
        if self.floor < 0:
            return f"at most {-self.floor:.0%} worse"
        return f"over {self.floor:.0%} better" if self.floor else "better"


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    published: str
    comparisons: Sequence[Comparison]
    needs: Sequence[str] = ()
    """Methods without which the other comparisons would not be the claim."""
    domain: str | None = None
    """The one kind of item that the paper says this of."""


def beats(method: str, rivals: Sequence[str], sizes: range, floor: float = 0) -> list[Comparison]:
    return [Comparison([(method, rival)], sizes, floor) for rival in rivals]


def matches(method: str, rivals: Sequence[str], sizes: range) -> list[Comparison]:
    return [Comparison([(method, rival)], sizes, -MARGIN, MARGIN) for rival in rivals]


def overall(verdicts: Sequence[str]) -> str:
    if not verdicts:
        return NOT_TESTED
    if CONTRADICTED in verdicts:
        return CONTRADICTED
    return SUPPORTED if set(verdicts) == {SUPPORTED} else INCONCLUSIVE


def record(claim: Claim, verdict: str, note: str, comparisons: Sequence[Any] = ()) -> dict:
    facts = {"id": claim.id, "statement": claim.statement, "published": claim.published}
    counts = {"planned": len(claim.comparisons), "comparisons": list(comparisons)}
    by_paper = overall([row["paper_verdict"] for row in comparisons]) if comparisons else None
    return facts | {"verdict": verdict, "paper_verdict": by_paper, "note": note} | counts


def judge(claim: Claim, scores: Scores, variant: str, metric: str, domain: str | None) -> dict:
    """`metric` is the paper's main one, and `domain` the kind of the variant's items."""
    claim = replace(
        claim, comparisons=[replace(c, metric=c.metric or metric) for c in claim.comparisons]
    )
    if obstacle := _obstacle(claim, scores.study, variant, domain):
        return record(claim, NOT_TESTED, obstacle)
    found = [(c, _paired_scores(c, scores, variant)) for c in claim.comparisons]
    run = [(comparison, data) for comparison, data in found if data]
    one_sided = scores.study.about["paper_test"] == "one-sided"
    measured = [
        _measure(c, *data, scores.fits(variant), ALPHA / len(run), one_sided) for c, data in run
    ]
    lacking = [comparison for comparison, data in found if not data]
    note = ""
    if lacking:
        labels = "; ".join(comparison.label for comparison in lacking)
        ranges = filter(None, (lacking[0].sizes, lacking[0].rival_sizes))
        where = " and ".join(spans(sizes) for sizes in ranges)
        note = f"Not run: {labels} ({scores.study.size_symbol} = {where})."
    return record(claim, overall([row["verdict"] for row in measured]), note, measured)


def _obstacle(claim: Claim, study: Study, variant: str, domain: str | None) -> str | None:
    """Why this study cannot test the claim at all."""
    if study.data(variant)["is_events"]:
        return "The paper's methods are defined on ratings, and this data has none."
    if claim.domain not in (None, domain):
        why = f", not {domain}" if domain else ". If the items are, set the data set's `domain`"
        return f"The claim is about {claim.domain}{why}."
    if absent := [method for method in claim.needs if method not in study.named]:
        return f"The study lacks {', '.join(absent)}."
    for comparison in claim.comparisons:
        if comparison.metric not in study.metrics:
            return f"The paper measures this by `{comparison.metric}`. Add it to `metrics`."
    return None


def _paired_scores(
    comparison: Comparison, scores: Scores, variant: str
) -> tuple[Floats, Floats, dict[str, Any]] | None:
    named = scores.study.named
    metric = str(comparison.metric)
    pairs = [(named[a], named[b]) for a, b in comparison.pairs if a in named and b in named]
    wanted = comparison.sizes, comparison.rival_sizes or comparison.sizes
    sizes = [[size for size in scores.sizes if size in span] for span in wanted]
    if not (pairs and all(sizes)):
        return None
    ours, theirs = (
        average(np.array([scores.pooled(variant, m, at, metric) for m in methods]), axis=0)
        for methods, at in zip(zip(*pairs, strict=True), sizes, strict=True)
    )
    both = ~np.isnan(ours + theirs)
    where = " against ".join(dict.fromkeys(map(spans, sizes)))
    facts: dict[str, Any] = {"metric": metric, "sizes": where, "pairs": pairs}
    facts["direction"] = scores.study.metrics[metric].direction
    ours, theirs = np.where(both, [ours, theirs], np.nan)
    return (ours, theirs, facts) if both.any() else None


def _measure(
    comparison: Comparison,
    ours: Floats,
    theirs: Floats,
    facts: dict[str, Any],
    fits: Fits,
    alpha: float,
    one_sided: bool,
) -> dict[str, Any]:
    sign = facts["direction"]
    verdicts = []
    for bound, side in ((comparison.floor, 1), (comparison.ceiling, -1)):
        if bound is not None:
            slack = Sample.of(side * (sign * (ours - theirs) - bound * theirs), fits)
            shown = SUPPORTED if slack.mean > 0 else CONTRADICTED
            verdicts.append(shown if slack.p() < alpha else INCONCLUSIVE)
    paired = Sample.of(ours - theirs, fits)
    ratios = ratio_interval(ours, theirs, fits, alpha)
    ours, theirs = (fits.user_means(values) for values in (ours, theirs))
    ours, theirs = ours[~np.isnan(ours)], theirs[~np.isnan(theirs)]
    by_paper = _as_published(comparison, sign * (ours - theirs), theirs, one_sided)
    return facts | {
        "label": comparison.title or " against ".join(facts["pairs"][0]),
        "expected": comparison.expectation,
        "users": len(ours),
        "mean": float(ours.mean()),
        "rival_mean": float(theirs.mean()),
        "difference": float(paired.mean),
        "difference_interval": [*map(float, paired.interval(alpha))] if len(ours) > 1 else None,
        "gain": float(sign * paired.mean / theirs.mean()) if theirs.any() else None,
        "gain_interval": ratios and sorted(sign * (ratio - 1) for ratio in ratios),
        "verdict": overall(verdicts),
        **dict(zip(("paper_verdict", "paper_finding", "paper_p"), by_paper, strict=True)),
    }


def _as_published(
    comparison: Comparison, gains: Floats, theirs: Floats, one_sided: bool
) -> tuple[str, str, float]:
    """The verdict of an uncorrected t-test, what it found, and the p that decided it.

    The papers take no significant difference for "as good", and quote a gain's size without a test.
    """
    gain = Sample.of(gains)
    p_better, p_worse = (float(gain.p_better(side)) for side in (1, -1))
    if not one_sided:
        p_better, p_worse = (min(2 * p, 1) for p in (p_better, p_worse))
    if p_worse < ALPHA:
        return CONTRADICTED, "worse", p_worse
    if comparison.floor >= 0:
        if p_better >= ALPHA:
            return (
                INCONCLUSIVE,
                "not shown to be better",
                p_better if one_sided else float(gain.p()),
            )
        if gain.mean < comparison.floor * theirs.mean():
            return INCONCLUSIVE, "better, but by less than claimed", p_better
        return SUPPORTED, "better", p_better
    if comparison.ceiling is None:
        return SUPPORTED, "not shown to be worse", p_worse if one_sided else float(gain.p())
    if p_better < ALPHA:
        return CONTRADICTED, "better", p_better
    return SUPPORTED, "no difference shown", min(p_better, p_worse)
