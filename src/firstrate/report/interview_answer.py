"""An interview study's answer: how to ask, what, and for how long."""

from typing import Any, NamedTuple

from firstrate.analysis.leaders import beating_plain_lists, standing
from firstrate.analysis.onboarding import (
    asked_items,
    enough_questions,
    gains,
    known_among,
    strategy_standing,
)
from firstrate.analysis.scores import Scores
from firstrate.report.wording import counted, listed, signed, with_interval

MOST_ITEMS, MOST_STEPS = 10, 5


class Verdict(NamedTuple):
    method: str
    headline: str


def interview_verdict(scores: Scores, variant: str) -> Verdict:
    study = scores.study
    method, strategies = strategy_standing(scores, variant)
    best = strategies.leader
    has_rivals = study.plain and study.personal
    sizes = scores.scored_sizes(best)
    if has_rivals and not any(beating_plain_lists(scores, best, size) for size in sizes):
        plain = standing(scores, best, among=study.plain).leader
        found = f"Even with questions, no personal method beats the best plain list, `{plain}`."
        return Verdict(plain, found)
    if enough := enough_questions(scores, best, method):
        strategy = study.setting("ask", best)
        return Verdict(method, f"Ask {counted(enough, 'question')} by the strategy “{strategy}”.")
    return Verdict(method, "Questions are not shown to be worth asking here.")


def interview_answer(scores: Scores, variant: str) -> dict[str, Any]:
    study, title = scores.study, scores.study.main_metric.title
    method, found = strategy_standing(scores, variant)
    best, sizes = found.leader, scores.scored_sizes(found.leader)
    enough = enough_questions(scores, best, method)
    strategy = {rival: f"“{study.setting('ask', rival)}”" for rival in found.ranking}
    headline = interview_verdict(scores, variant).headline
    details = []
    if found.margin and found.runner_up:
        rivals = listed([strategy[rival] for rival in found.tied])
        details.append(
            f"{strategy[best]} is the best strategy for `{method}`"
            + (f", though {rivals} may be as good" if rivals else "")
            + f". Its margin over {strategy[found.runner_up]} is {with_interval(found.margin)} in "
            f"{title}, averaged over the numbers of questions."
        )
    if steps := list(gains(scores, best, method).items())[:MOST_STEPS]:
        parts = [f"{signed(gain.mean)} for {_numbers(a + 1, b)}" for (a, b), gain in steps]
        details.append(f"Each question changes {title} by {listed(parts)}.")
    if steps and enough == sizes[-1]:
        details.append(f"The questions up to {enough} still pay, and the study tried no more.")
    elif steps and enough:
        details.append(f"More than {enough} are not shown to be worth asking.")
    shown = enough or next((size for size in sizes if size), 0)
    if items := asked_items(study, best)[: min(shown, MOST_ITEMS)]:
        known = known_among(study, best, shown)
        details.append(f"A typical user knows {known:.1f} of the first {counted(shown, 'item')}.")
    return {"headline": headline, "details": details, "items": [item.title for item in items]}


def _numbers(first: int, last: int) -> str:
    return f"questions {first} to {last}" if last > first else f"question {first}"
