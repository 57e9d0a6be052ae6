"""Which method `firstrate fit` ships when it is not told one."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from firstrate.analysis.scores import Scores
from firstrate.report.findings import Findings
from firstrate.report.wording import counted
from firstrate.serving.storage.model_file import method_in


class Choice(NamedTuple):
    method: str
    reason: str
    """A few sentences for the user."""


def choose_method(studies: Iterable[str], dataset: str, output: Path, default: str) -> Choice:
    """The last verdict of the first of `studies` that has one, or else the method in `output`.

    A verdict stands until its study is run again, since new rows arrive more often than that.
    """
    for name in studies:
        if choice := _last_verdict(Path("results", name), dataset):
            return choice
    advice = "After `firstrate run` it fits what the study recommends."
    if current := method_in(output):
        found = f"There are no results, so this fits {current}, which {output} holds now."
        return Choice(current, f"{found} {advice}")
    return Choice(default, f"There are no results, so this fits {default}. {advice}")


def last_scores(results: Path, dataset: str) -> tuple[Scores, str] | None:
    """A finished study's scores, and its main variant on a data set."""
    if not (results / "study.json").is_file():
        return None
    scores = Scores(results)
    study = scores.study
    variants = [
        variant
        for variant in study.main_first
        if study.data(variant)["dataset"] == dataset and scores.scored_sizes(variant)
    ]
    return (scores, variants[0]) if variants else None


def _last_verdict(results: Path, dataset: str) -> Choice | None:
    if not (found := last_scores(results, dataset)):
        return None
    findings = Findings(*found)
    study = findings.study
    finished = datetime.fromtimestamp((results / "study.json").stat().st_mtime)
    days = (datetime.now() - finished).days
    age = f"{counted(days, 'day')} ago" if days > 0 else "less than a day ago"
    rows = counted(study.data(findings.variant)["card"]["rows_read"], "row")
    return Choice(
        findings.recommended,
        f"This fits {findings.recommended}, by the verdict of the study {study.name}. "
        f"{findings.headline().replace('`', '')} That study ran {age}, on {rows}. "
        "`firstrate run` brings it up to date.",
    )
