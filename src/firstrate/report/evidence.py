"""The evidence for a headline: margins in sentences, and a row for each size."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from firstrate.analysis.decision import POWER, users_an_arm
from firstrate.analysis.leaders import lead
from firstrate.analysis.statistics import ALPHA
from firstrate.report import focus
from firstrate.report.audience import replayed_days
from firstrate.report.findings import Findings
from firstrate.report.wording import counted, names, number, percent, time_span, with_interval


def details(findings: Findings) -> Iterator[str]:
    scores, study, variant = findings.scores, findings.study, findings.variant
    ranking = findings.overall.ranking
    yield " ".join(_margins(findings))
    if exceptions := " ".join(_exceptions(findings)):
        yield exceptions
    if study.data(variant)["card"]["format"] == "demo" and study.with_role("ours"):
        yield "firstrate's own methods were designed on this data, which flatters them."
    private = [method for method in ranking if method in study.private]
    if private and private[0] != ranking[0]:
        cost = with_interval(lead(scores, variant, ranking[0], private[0]))
        yield (
            f"The best method that needs no other user's data is `{private[0]}`. "
            f"That privacy costs {cost} in {study.main_metric.title}."
        )


def _margins(findings: Findings) -> Iterator[str]:
    study, overall, method = findings.study, findings.overall, findings.recommended
    where = "Averaged over" if findings.sizes[1:] else "At"
    score = number(findings.scores.mean(findings.variant, method), ".3f")
    title = study.main_metric.title
    yield f"{where} {findings.at(findings.sizes)}, `{method}` has {title} {score}."
    rivals = {}
    if study.incumbent:
        rivals[study.incumbent] = "what is shown today"
    if findings.plain_list and method in study.personal:
        rivals.setdefault(findings.plain_list, "the best plain list")
    if overall.runner_up and method == overall.leader:
        rivals.setdefault(overall.runner_up, "the runner-up")
    for rival, role in rivals.items():
        if rival != method:
            yield f"Its lift over {role}, `{rival}`, is {findings.lift(method, rival)}."
    if method != overall.leader:
        lift = findings.lift(overall.leader, method)
        yield f"`{overall.leader}` is ahead by {lift}, which could be chance."
    elif findings.is_real and overall.tied and overall.verdict != "unknown":
        yield f"{names(overall.tied, 2)} may be as good."


def _exceptions(findings: Findings) -> Iterator[str]:
    """What a visitor should get, and the sizes at which another method is shown to be better."""
    method, beaten = findings.recommended, dict(findings.beaten)
    if findings.is_real and 0 in findings.sizes and findings.overall.margin:
        if better := beaten.pop(0, None):
            lift = findings.lift(better, method, 0)
            yield f"For a visitor, `{better}` is better than `{method}`, by {lift}."
        else:
            yield f"Show a visitor the list of `{method}` too."
    for better in dict.fromkeys(beaten.values()):
        sizes = [size for size in beaten if beaten[size] == better]
        yield f"At {findings.at(sizes)}, `{better}` is better than `{method}`."


def live_test(findings: Findings) -> str | None:
    """The size of an A/B test of the best challenger against what it would replace."""
    scores, study, variant = findings.scores, findings.study, findings.variant
    rival = study.incumbent or findings.plain_list
    method = findings.overall.leader if findings.recommended == rival else findings.recommended
    if not rival or not (needed := users_an_arm(scores, variant, method, rival)):
        return None
    margin, base = lead(scores, variant, method, rival).mean, scores.mean(variant, rival)
    lift = percent(margin / abs(base)) if base else number(margin)
    rounded = int(float(f"{needed:.2g}"))
    found = (
        f"To see the lift of `{method}` over `{rival}` ({lift}), an A/B test needs about "
        f"{counted(max(rounded, 2), 'newcomer')} in each arm"
    )
    if days := replayed_days(study, variant):
        wait = time_span(2 * needed * days / study.data(variant)["counts"]["eligible"])
        found += f", who would take {wait} to arrive"
    return (
        f"{found}. This assumes that {study.main_metric.title} has the same lift and spread live "
        f"as in the replay, with {POWER:.0%} power at the {ALPHA:.0%} level."
    )


def personal_gains(findings: Findings) -> Iterator[dict[str, Any]]:
    """At each size, a personal method against the best plain list.

    It is the recommended method, unless that is no personal one or only others pay.
    """
    scores, study, variant = findings.scores, findings.study, findings.variant
    for size in focus.landmarks(findings.sizes):
        ranking, paying = findings.by_size[size].ranking, findings.paying[size]
        plain = next(method for method in ranking if method in study.plain)
        personal = paying or [method for method in ranking if method in study.personal]
        method = findings.recommended if findings.recommended in personal else personal[0]
        margin, base = lead(scores, variant, method, plain, size), scores.mean(variant, plain, size)
        yield {
            "size": size,
            "method": method,
            "score": scores.mean(variant, method, size),
            "plain": plain,
            "plain_score": base,
            "margin": margin,
            "share": percent(margin.mean / abs(base)) if base else None,
            "lift": findings.lift(method, plain, size),
            "pays": "yes" if paying else "not shown" if margin.mean > 0 else "no",
        }


def leaders(findings: Findings) -> Iterator[dict[str, Any]]:
    """At each size, the best method and its runner-up."""
    metric = findings.study.main_metric
    for size in focus.landmarks(findings.sizes):
        place = findings.by_size[size]
        mean, interval = place.score
        yield {
            "size": size,
            "leader": place.leader,
            "score": [mean, interval and np.clip(interval, metric.low, metric.high).tolist()],
            "runner_up": place.runner_up,
            "margin": place.margin,
            "verdict": place.verdict,
            "tied": names(place.tied, 1),
        }
