"""`claims.json`: a verdict on each main claim of the study's paper, in each variant."""

from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from firstrate.analysis import hope_claims, hypercube_claims
from firstrate.analysis.costs import Cost, read_costs
from firstrate.analysis.scores import Scores
from firstrate.analysis.study import Study
from firstrate.analysis.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    NOT_TESTED,
    SUPPORTED,
    Claim,
    beats,
    judge,
    record,
)
from firstrate.files import write_json

DOMAINS = {"demo": "films", "movielens": "films", "netflix": "films", "yelp": "restaurants"}


def write_claims(results: Path) -> None:
    write_json(results / "claims.json", judge_study(Scores(results)))


def judge_study(scores: Scores) -> dict[str, Any]:
    study = scores.study
    if not study.paper:
        return {"study": study.name, "paper": None, "variants": []}
    paper = hypercube_claims if study.paper == "hypercube" else hope_claims
    stated = study.facts["dataset_settings"].get("domain")
    domain = stated or DOMAINS.get(study.facts["card"]["format"])
    costs = read_costs(study) if study.paper == "hypercube" else {}
    variants = []
    for variant in study.main_first:
        claims = [judge(claim, scores, variant, domain) for claim in paper.CLAIMS]
        if study.paper == "hypercube":
            claims.append(_cheap_training(costs, variant))
            claims.append(record(hypercube_claims.PRIVATE, NOT_TESTED, "No score bears on it."))
        variants.append(
            {
                "variant": variant,
                "departures": _departures(study, paper, variant),
                "claims": claims,
                "yardsticks": [judge(c, scores, variant) for c in _yardstick_claims(study, paper)],
            }
        )
    differences = paper.data_differences(study)
    return {
        "study": study.name,
        "paper": paper.PAPER,
        "data_differs": bool(differences),
        "data_differences": differences,
        "caveats": paper.caveats(study),
        "variants": variants,
    }


def _departures(study: Study, paper: ModuleType, variant: str) -> list[str]:
    return [
        f"{key} is {study.setting(key, variant)} (the paper: {value})"
        for key, value in paper.paper_settings(study).items()
        if study.setting(key, variant) != value
    ]


def _yardstick_claims(study: Study, paper: ModuleType) -> list[Claim]:
    yardsticks = study.with_role("yardstick")
    return [
        Claim(
            f"yardsticks-{method}",
            f"{method} beats the simple yardsticks.",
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
