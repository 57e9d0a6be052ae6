"""The verdicts as tables, for the claims page to offer."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from firstrate.analysis.claims.verdicts import CONTRADICTED, INCONCLUSIVE, SUPPORTED
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import NOISE, average
from firstrate.analysis.study import Study, spans
from firstrate.report.focus import short_label
from firstrate.report.tables.table import Column, Table
from firstrate.report.wording import names

OUTCOMES = {SUPPORTED: "beats", CONTRADICTED: "is behind", INCONCLUSIVE: "is not shown to beat"}


def claim_tables(verdicts: dict[str, Any]) -> Iterator[Table]:
    claims = verdicts["claims"] + verdicts["yardsticks"]
    columns = [Column(title, "text") for title in ("Claim", "Published", "Verdict", "Paper's test")]
    rows = [
        [claim[key] for key in ("statement", "published", "verdict", "paper_verdict")]
        for claim in claims
    ]
    caption = "Each claim names its comparisons in advance."
    yield Table("claims", "claims", "Verdicts", caption, columns, rows)

    texts = {"label": "Comparison", "sizes": "Sizes", "metric": "Metric", "expected": "Claimed"}
    fields = {key: Column(title, "text") for key, title in texts.items()}
    fields |= {"mean": Column("Ours"), "rival_mean": Column("Rival")}
    fields |= {"difference_interval": Column("Difference", "interval")}
    fields |= {"gain": Column("Gain", "gain"), "verdict": Column("Finding", "text")}
    fields |= {"paper_verdict": Column("Paper's test", "text")}
    fields |= {"paper_finding": Column("It found", "text"), "paper_p": Column("Paper's p", "p")}
    rows = [[c["id"], *map(found.get, fields)] for c in claims for found in c["comparisons"]]
    caption = "A claim's intervals hold together with 95% confidence."
    columns = [Column("Claim", "text"), *fields.values()]
    yield Table("claim-comparisons", "claims", "Comparisons", caption, columns, rows, keys=2)


def verdicts_by_variant(study: Study, judged: list[dict[str, Any]]) -> Table:
    titles = ["Claim", *(short_label(study, verdicts["variant"]) for verdicts in judged)]
    claims = zip(*(verdicts["claims"] + verdicts["yardsticks"] for verdicts in judged), strict=True)
    return Table(
        "claims-by-variant",
        "claims",
        "All variants",
        f"The verdicts by {' and '.join(study.swept)}.",
        [Column(title, "text") for title in titles],
        [[row[0]["statement"], *(claim["verdict"] for claim in row)] for row in claims],
    )


def against_simple(scores: Scores, verdicts: dict[str, Any]) -> Iterator[str]:
    """How the paper's own methods fare against the simple baselines, and where that differs."""
    study, variant = scores.study, verdicts["variant"]
    for claim in verdicts["yardsticks"]:
        rows = [row for row in claim["comparisons"] if row["verdict"] == claim["verdict"]]
        if not rows:
            continue
        method, rivals = rows[0]["pairs"][0][0], [row["pairs"][0][1] for row in rows]
        where = "At" if rows[0]["sizes"].isdigit() else "Averaged over"
        found = (
            f"{where} {study.size_symbol} = {rows[0]['sizes']}, the paper's `{method}` "
            f"{OUTCOMES[claim['verdict']]} the simple baseline{'s' * (len(rivals) > 1)} "
            f"{names(rivals)}."
        )
        if claim["verdict"] == CONTRADICTED:
            merit = study.main_metric.direction * average(scores.block(variant))
            ours, *theirs = (merit[:, scores.methods.index(name)] for name in [method, *rivals])
            level = np.all(ours >= np.array(theirs) - NOISE, axis=0).tolist()
            if sizes := list(compress(scores.sizes, level)):
                found += f" At {study.size_symbol} = {spans(sizes)} it is level or ahead."
        yield found
