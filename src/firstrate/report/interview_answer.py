"""An interview study's answer: how to ask, what, and for how long."""

from typing import Any, NamedTuple

from firstrate.analysis.leaders import beating_plain_lists, standing
from firstrate.analysis.onboarding import (
    asked_items,
    enough_questions,
    known_among,
    strategy_standing,
)
from firstrate.analysis.scores import Scores
from firstrate.report.wording import counted, listed, number, percent, with_interval


class Verdict(NamedTuple):
    method: str
    headline: str
    strategy: str | None = None
    """None if no questions are advised."""


def interview_verdict(scores: Scores, variant: str) -> Verdict:
    study = scores.study
    method, strategies = strategy_standing(scores, variant)
    best = strategies.leader
    has_rivals = study.plain and study.personal
    sizes = scores.scored_sizes(best)
    if has_rivals and not any(beating_plain_lists(scores, best, size) for size in sizes):
        plain = standing(scores, best, among=study.plain).leader
        found = f"Ask nothing, and use `{plain}`: no personal method beats this plain list."
        return Verdict(plain, found)
    if enough := enough_questions(scores, best, method):
        strategy = study.setting("ask", best)
        found = f"Ask {counted(enough, 'question')} by the strategy “{strategy}”"
        return Verdict(method, f"{found}, and use `{method}`.", strategy)
    return Verdict(method, f"Ask nothing, and use `{method}`: questions are not shown to pay.")


def interview_answer(scores: Scores, variant: str) -> dict[str, Any]:
    study, title = scores.study, scores.study.main_metric.title
    method, found = strategy_standing(scores, variant)
    best, sizes = found.leader, scores.scored_sizes(found.leader)
    enough = enough_questions(scores, best, method)
    strategy = {rival: f"“{study.setting('ask', rival)}”" for rival in found.ranking}
    shown = enough or next((size for size in sizes if size), 0)
    details = [_total_gain(scores, best, method, sizes[0], shown)] if shown > sizes[0] else []
    if found.margin and found.runner_up:
        rivals = listed([strategy[rival] for rival in found.tied])
        details.append(
            f"{strategy[best]} is the best strategy for `{method}`"
            + (f", though {rivals} may be as good" if rivals else "")
            + f". Its margin over {strategy[found.runner_up]} is {with_interval(found.margin)} in "
            f"{title}, averaged over the numbers of questions."
        )
    if sizes[1:] and enough == sizes[-1]:
        details.append(f"The questions up to {enough} still pay, and the study tried no more.")
    elif sizes[1:] and enough:
        details.append(f"More than {enough} are not shown to be worth asking.")
    if items := asked_items(study, best)[:shown]:
        known = f"A typical user knows {known_among(study, best, shown):.1f} of the {shown} items"
        share = study.data(best).get("none_shown", {}).get(str(shown))
        details.append(f"{known}." if share is None else f"{known}, and {share:.0%} know none.")
    return {
        "details": details,
        "items": [item.title for item in items],
        "strategy": interview_verdict(scores, variant).strategy,
    }


def _total_gain(scores: Scores, variant: str, method: str, start: int, end: int) -> str:
    before, after = (scores.mean(variant, method, size) for size in (start, end))
    found = (
        f"With {counted(end, 'question')} in place of {start or 'none'}, the "
        f"{scores.study.main_metric.title} of `{method}` goes from {number(before, '.3f')} to "
        f"{number(after, '.3f')}"
    )
    if not before:
        return f"{found}."
    is_better = scores.study.main_metric.direction * (after - before) >= 0
    change = percent(abs(after / before - 1))
    return f"{found}, which is {change} {'better' if is_better else 'worse'}."
