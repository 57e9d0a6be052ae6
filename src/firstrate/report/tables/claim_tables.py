"""The verdicts as tables, for the claims page to offer."""

from collections.abc import Iterator
from typing import Any

from firstrate.analysis.study import Study
from firstrate.report.focus import short_label
from firstrate.report.tables.table import Column, Table


def claim_tables(verdicts: dict[str, Any]) -> Iterator[Table]:
    claims = verdicts["claims"] + verdicts["yardsticks"]
    columns = [Column(title, "text") for title in ("Claim", "Published", "Verdict")]
    rows = [[claim[key] for key in ("statement", "published", "verdict")] for claim in claims]
    caption = "Each claim names its comparisons in advance."
    yield Table("claims", "claims", "Verdicts", caption, columns, rows)

    texts = {"label": "Comparison", "sizes": "Sizes", "metric": "Metric", "expected": "Claimed"}
    fields = {key: Column(title, "text") for key, title in texts.items()}
    fields |= {"mean": Column("Ours"), "rival_mean": Column("Rival")}
    fields |= {"difference_interval": Column("Difference", "interval")}
    fields |= {"gain": Column("Gain", "gain"), "verdict": Column("Finding", "text")}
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
