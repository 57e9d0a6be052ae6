"""Every table of a study, as CSV and LaTeX, with its answers and a manifest for the pages."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firstrate.analysis.claims.study_claims import judge_study
from firstrate.analysis.costs import read_costs
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import Study
from firstrate.files import atomic, write_text
from firstrate.report import focus
from firstrate.report.answer import full_answer
from firstrate.report.findings import Findings
from firstrate.report.tables.claim_tables import against_simple, claim_tables, verdicts_by_variant
from firstrate.report.tables.expansion_tables import expansion_tables
from firstrate.report.tables.fit_tables import cost_table, tuning_table
from firstrate.report.tables.group_tables import group_tables
from firstrate.report.tables.leader_tables import leader_tables
from firstrate.report.tables.question_tables import question_tables
from firstrate.report.tables.score_tables import score_tables
from firstrate.report.tables.table import Table
from firstrate.report.tables.table_files import save_table
from firstrate.report.tables.user_tables import described_users, left_out, user_errors
from firstrate.report.tables.variant_tables import variant_tables


def write_tables(results: Path, folder: Path) -> None:
    scores = Scores(results)
    study, costs = scores.study, read_costs(scores.study)
    judged = {verdicts["variant"]: verdicts for verdicts in judge_study(scores)["variants"]}
    manifest: dict[str, Any] = {}
    with atomic(folder) as scratch:
        for variant in study.main_first:
            findings = Findings(scores, variant)
            tables = (
                [*_results(findings), cost_table(scores, variant, costs)] if findings.sizes else []
            )
            tables += [tuning_table(study, variant), *_users(scores, variant)]
            if judged:
                tables += claim_tables(judged[variant])
            if variant == study.main_variant and len(judged) > 1:
                tables.append(verdicts_by_variant(study, list(judged.values())))
            manifest[variant] = {
                "answer": full_answer(findings),
                "against_simple": list(against_simple(scores, judged[variant])) if judged else [],
                "means": {m: average(scores.block(variant, m)).tolist() for m in scores.metrics},
                "tables": [
                    _saved(table, scratch, study, variant) for table in tables if table.rows
                ],
            }
        write_text(scratch / "tables.json", json.dumps(manifest))


def _saved(table: Table, folder: Path, study: Study, variant: str) -> dict[str, Any]:
    suffix = focus.file_suffix(study, variant, table.section)
    return save_table(table, folder, suffix, study.sharing, study.main_metric.direction)


def _results(findings: Findings) -> Iterator[Table]:
    scores, study, variant = findings.scores, findings.study, findings.variant
    yield from leader_tables(findings)
    yield from score_tables(scores, variant)
    yield from group_tables(scores, variant)
    if study.shows("questions"):
        yield from question_tables(scores, variant)
    if study.shows("expansions"):
        yield from expansion_tables(scores, variant)
    if study.shows("users"):
        yield user_errors(scores, variant)
    if variant == study.main_variant:
        yield from variant_tables(scores)


def _users(scores: Scores, variant: str) -> Iterator[Table]:
    if scores.study.makes_lists:
        yield left_out(scores, variant)
    if variant == scores.study.same_users(variant)[0]:
        yield described_users(scores, variant)
