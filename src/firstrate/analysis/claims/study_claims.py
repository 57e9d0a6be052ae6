"""`claims.json`: a verdict on each main claim of the study's paper, in each variant."""

from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from firstrate.analysis.claims import hope_claims, hypercube_claims
from firstrate.analysis.claims.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    NOT_TESTED,
    SUPPORTED,
    Claim,
    beats,
    judge,
    record,
)
from firstrate.analysis.costs import Cost, read_costs
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA
from firstrate.analysis.study import Study
from firstrate.files import write_json

PAPERS = {"hypercube": hypercube_claims, "hope": hope_claims}
DOMAINS = {"demo": "films", "movielens": "films", "netflix": "films", "yelp": "restaurants"}


def write_claims(results: Path) -> None:
    write_json(results / "claims.json", judge_study(Scores(results)))


def judge_study(scores: Scores) -> dict[str, Any]:
    study = scores.study
    if not study.paper:
        return {"study": study.name, "paper": None, "variants": []}
    paper = PAPERS[study.paper]
    costs = read_costs(study) if paper is hypercube_claims else {}
    variants = []
    for variant in study.main_first:
        where = scores, variant, paper.METRIC, _domain(study, variant)
        claims = [judge(claim, *where) for claim in paper.CLAIMS]
        if paper is hypercube_claims:
            claims.append(_cheap_training(costs, variant))
            claims.append(record(hypercube_claims.PRIVATE, NOT_TESTED, "No score bears on it."))
        variants.append(
            {
                "variant": variant,
                "departures": _departures(study, paper, variant),
                "claims": claims,
                "yardsticks": [judge(claim, *where) for claim in _yardstick_claims(study, paper)],
            }
        )
    found = (paper.data_difference(study.data(variant)) for variant in study.main_first)
    differences = list(dict.fromkeys(filter(None, found)))
    return {
        "study": study.name,
        "paper": paper.PAPER,
        "paper_test": f"an uncorrected {study.about['paper_test']} paired t-test at {ALPHA}",
        "data_differs": bool(differences),
        "data_differences": differences,
        "caveats": paper.caveats(study),
        "variants": variants,
    }


def _domain(study: Study, variant: str) -> str | None:
    data = study.data(variant)
    settings = study.facts["dataset_settings"] if data["dataset"] == study.facts["dataset"] else {}
    return settings.get("domain") or DOMAINS.get(data["card"]["format"])


def _departures(study: Study, paper: ModuleType, variant: str) -> list[str]:
    return [
        f"{key} is {study.setting(key, variant)} (the paper: {value})"
        for key, value in paper.paper_settings(study.data(variant)).items()
        if study.setting(key, variant) != value
    ]


def _yardstick_claims(study: Study, paper: ModuleType) -> list[Claim]:
    yardsticks = study.with_role("yardstick")
    return [
        Claim(
            f"yardsticks-{method}",
            f"{method} beats the simplest methods.",
            "The paper did not try them.",
            beats(method, yardsticks, paper.yardstick_sizes(study)),
        )
        for method in paper.contestants(study)
        if yardsticks
    ]


def _cheap_training(costs: dict[tuple[str, str], Cost], variant: str) -> dict[str, Any]:
    """A count of this run's solves, not an estimate: there is no interval."""
    claim, limit = hypercube_claims.CHEAP, hypercube_claims.SOLVE_SECONDS
    found = [costs[variant, m] for m in ("algo1", "algo2") if (variant, m) in costs]
    if not found:
        return record(claim, NOT_TESTED, "The study lacks algo1 and algo2.")
    seconds = np.concatenate([cost.seconds for cost in found])
    share = float(np.mean(seconds < limit))
    verdict = SUPPORTED if share >= 0.95 else CONTRADICTED if share < 0.5 else INCONCLUSIVE
    note = f"{share:.1%} of {len(seconds):,} solves took under {limit} seconds."
    return record(claim, verdict, note)
