"""All that the overview says of a variant, as plain data and as text."""

from collections.abc import Iterator
from typing import Any

from firstrate.analysis.scores import Scores
from firstrate.report import assumptions, evidence
from firstrate.report.audience import audience, by_segment, early_arrivals
from firstrate.report.findings import Findings
from firstrate.report.freshness import freshness, keeps_learning
from firstrate.report.interview_answer import interview_answer

UNSCORED = "No user could be scored: none has a hidden item that they liked."
MOST_SAMPLED = 3


def full_answer(findings: Findings) -> dict[str, Any]:
    scores, study, variant = findings.scores, findings.study, findings.variant
    answer: dict[str, Any] = {"headline": UNSCORED, "outcome": UNSCORED}
    answer |= {key: [] for key in ("details", "rows", "gains", "items", "freshness", "segments")}
    answer |= dict.fromkeys(("method", "strategy", "live_test", "samples", "keeps_learning"))
    if findings.sizes:
        answer |= {"method": findings.recommended, "headline": findings.headline()}
    if findings.sizes and findings.is_interview:
        answer |= interview_answer(scores, variant) | {"outcome": answer["headline"]}
    elif findings.sizes:
        answer["outcome"] = findings.outcome()
        answer["details"] = list(evidence.details(findings))
        answer["rows"] = list(evidence.leaders(findings))
    if findings.sizes and findings.is_real:
        answer |= {
            "gains": list(evidence.personal_gains(findings)) if findings.plain_list else [],
            "live_test": evidence.live_test(findings),
            "samples": _samples(findings),
            "keeps_learning": keeps_learning(findings),
            "freshness": list(freshness(findings)),
            "segments": list(by_segment(scores, variant, findings.recommended)),
        }
    return answer | {
        "elsewhere": list(_other_datasets(scores)) if variant == study.main_variant else [],
        "setting": assumptions.setting(study, variant),
        "warning": early_arrivals(study, variant),
        "audience": list(audience(scores, variant)),
        "rests_on": list(assumptions.sentences(scores, variant, answer["method"])),
    }


def _other_datasets(scores: Scores) -> Iterator[str]:
    study = scores.study
    for variant in filter(scores.scored_sizes, study.differing_in("dataset", study.main_variant)):
        if variant != study.main_variant:
            yield f"On {study.data(variant)['dataset']}: {Findings(scores, variant).outcome()}"


def _samples(findings: Findings) -> dict[str, Any] | None:
    """For each made-up profile, the titles on the leading methods' lists."""
    rows = findings.study.rows("samples.csv", findings.variant)
    if not rows:
        return None
    wanted = [findings.recommended, findings.plain_list, *findings.overall.ranking]
    methods = [method for method in dict.fromkeys(wanted) if method][:MOST_SAMPLED]
    profiles: dict[int, dict[str, Any]] = {}
    for row in rows:
        empty = {"shown": row["shown"], "lists": {method: [] for method in methods}}
        lists = profiles.setdefault(int(row["profile"]), empty)["lists"]
        if row["method"] in lists:
            lists[row["method"]].append(row["title"])
    as_of = rows[0]["as_of"][:10]
    return {"as_of": as_of, "methods": methods, "profiles": [profiles[n] for n in sorted(profiles)]}


def as_lines(answer: dict[str, Any], commands: list[tuple[str, str]]) -> Iterator[str]:
    """What follows the headline in plain text."""
    yield from filter(None, [answer["warning"], *answer["details"]])
    if answer["gains"]:
        yield "Does personalising pay?"
    for row in answer["gains"]:
        who = f"At N = {row['size']}" if row["size"] else "For a visitor"
        lift = f"The lift of `{row['method']}` over `{row['plain']}` is {row['lift']}."
        yield f"  {who}: {row['pays']}. {lift}"
    if answer["items"]:
        yield f"The items to show: {'; '.join(answer['items'])}."
    for profile in (answer["samples"] or {}).get("profiles", []):
        if not profile["shown"] and (titles := profile["lists"][answer["method"]]):
            yield f"A visitor's list, as of {answer['samples']['as_of']}: {'; '.join(titles)}."
    yield from answer["elsewhere"]
    for purpose, command in commands:
        yield from (f"{purpose}:", f"  {command}")
    yield from filter(None, [answer["live_test"], *answer["freshness"]])
    yield from answer["audience"] + answer["segments"]
