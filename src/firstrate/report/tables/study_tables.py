"""Every table of a study, as CSV and LaTeX, with a manifest for the pages."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from firstrate.analysis.claims import judge_study
from firstrate.analysis.costs import Cost, read_costs
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.files import atomic, write_text
from firstrate.report import focus
from firstrate.report.answer import answer_lines
from firstrate.report.tables.claim_tables import claim_tables, verdicts_by_variant
from firstrate.report.tables.expansion_tables import expansion_tables
from firstrate.report.tables.leader_tables import Advice
from firstrate.report.tables.score_tables import score_tables
from firstrate.report.tables.table import METHOD, Column, Table
from firstrate.report.tables.table_files import save_table
from firstrate.report.tables.user_tables import described_users, left_out, user_errors
from firstrate.report.tables.variant_tables import variant_tables

KINDS = {
    "paper": "the paper's",
    "baseline": "baseline",
    "yardstick": "yardstick",
    "ours": "firstrate's",
    "user": "your own",
}


def write_tables(results: Path, folder: Path) -> None:
    scores = Scores(results)
    study, costs = scores.study, read_costs(scores.study)
    manifest, judged = {}, judge_study(scores)["variants"]
    with atomic(folder) as scratch:
        for place, variant in enumerate(study.main_first):
            tables, first_screen = list(claim_tables(judged[place])) if judged else [], None
            if not study.shows("users"):
                tables.append(left_out(scores, variant))
            if variant == study.main_variant:
                tables.append(described_users(scores))
                if len(judged) > 1:
                    tables.append(verdicts_by_variant(study, judged))
            if scores.scored_sizes(variant):
                advice = Advice(scores, variant)
                first_screen = advice.first_screen()
                tables += [*advice.tables(), *_results(scores, variant)]
                tables.append(_cost(scores, variant, costs))
            suffix = focus.file_suffix(study, variant)
            saved = [save_table(table, scratch, suffix) for table in tables]
            manifest[variant] = {"advice": first_screen, "tables": saved}
        manifest[study.main_variant]["lines"] = answer_lines(scores)
        write_text(scratch / "tables.json", json.dumps(manifest))


def _results(scores: Scores, variant: str) -> Iterator[Table]:
    yield from score_tables(scores, variant)
    if scores.study.shows("users"):
        yield user_errors(scores, variant)
    if scores.study.shows("expansions"):
        yield from expansion_tables(scores, variant)
    if variant == scores.study.main_variant:
        yield from variant_tables(scores)


def _cost(scores: Scores, variant: str, costs: dict[tuple[str, str], Cost]) -> Table:
    study = scores.study
    means = average(average(scores.block(variant)), axis=0)
    columns = [METHOD, Column("Kind", "text"), Column(study.main_metric.title)]
    columns += [Column("Cells", "count")]
    columns += [Column(title, "time") for title in ("Median ms", "Mean ms", "Total s")]
    caption = (
        "The score is averaged over all sizes. A cell is one user, fold and size; its time is "
        "from the machine that ran the study."
    )
    if not study.shows("solves"):
        caption += " Training on the other users, done once a fold, is not included."
    if any(sum(cost.solves) for cost in costs.values()):
        columns += [Column("Proved optimal", "share")]
        columns += [Column("At work limit", "count"), Column("At time limit", "count")]
        caption += " A solve that stops at a limit uses the best vertex found."
    rows = []
    for method in scores.ranking(variant):
        if cost := costs.get((variant, method)):
            seconds, (optimal, *limited) = cost
            times = [1000 * np.median(seconds), 1000 * seconds.mean(), seconds.sum()]
            proofs = [optimal / sum(cost.solves), *limited] if any(cost.solves) else [None] * 3
            score = means[scores.methods.index(method)]
            row = [method, KINDS[study.roles[method]], score, len(seconds), *times, *proofs]
            rows.append(row[: len(columns)])
    return Table("cost", "cost", "Cost beside accuracy", caption, columns, rows)
