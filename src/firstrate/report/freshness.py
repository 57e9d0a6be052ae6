"""How often an answer assumes that the model is updated, and what that is worth."""

from collections.abc import Iterator

from firstrate.config.durations import NEVER
from firstrate.report.audience import replayed_days
from firstrate.report.findings import Findings
from firstrate.report.focus import by_freshness
from firstrate.report.wording import listed, number, time_span


def keeps_learning(findings: Findings) -> bool:
    """Whether the recommended method was updated between its fits."""
    return findings.recommended in findings.study.data(findings.variant).get("never_updated", {})


def freshness(findings: Findings) -> Iterator[str]:
    scores, study, variant = findings.scores, findings.study, findings.variant
    method, title = findings.recommended, study.main_metric.title
    period = time_span(replayed_days(study, variant) / study.setting("folds"))
    fits = f"fitted anew about every {period}"
    if keeps_learning(findings):
        fresh, stale = scores.mean(variant, method), study.data(variant)["never_updated"][method]
        yield (
            f"The answer assumes that `{method}` is updated every "
            f"{study.setting('refresh', variant)}, and {fits}. If those fits were never updated, "
            f"its {title} would be {number(stale, '.3f')} in place of {number(fresh, '.3f')}."
        )
    else:
        yield f"The answer assumes that `{method}` is {fits}, and never updated in between."
    swept = {r: v for r, v in by_freshness(study, variant).items() if scores.scored_sizes(v)}
    if len(swept) > 1:
        yield _worth(findings, swept)


def _worth(findings: Findings, variants: dict[str, str]) -> str:
    """For the recommended method or, if updates do not change it, the best that they do."""
    scores, title = findings.scores, findings.study.main_metric.title
    for method in dict.fromkeys([findings.recommended, *findings.overall.ranking]):
        means = {refresh: scores.mean(variant, method) for refresh, variant in variants.items()}
        if len(set(means.values())) == 1:
            continue
        freshest, *_, stalest = means.values()
        parts = [f"{number(mean, '.3f')} {_when(refresh)}" for refresh, mean in means.items()]
        found = f"What freshness is worth: tuned for each, `{method}` has {title} "
        ratio = f" The first is {freshest / stalest:,.3g} times the last." if stalest else ""
        return f"{found}{listed(parts, len(parts))}.{ratio}"
    return "Freshness is worth nothing here: no method's score changes with it."


def _when(refresh: str) -> str:
    return "if never updated" if refresh == NEVER else f"if updated every {refresh}"
