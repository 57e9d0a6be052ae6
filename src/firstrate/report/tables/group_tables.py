"""Results for groups of users: by the period of their arrival, and by their later activity."""

from collections.abc import Iterator

import numpy as np

from firstrate.analysis.leaders import contest
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.user_groups import user_groups
from firstrate.report.tables.leader_tables import STANDING, TIED, standing_cells
from firstrate.report.tables.score_tables import is_best, places
from firstrate.report.tables.table import METHOD, Column, Table

USERS = Column("Users", "count")


def group_tables(scores: Scores, variant: str) -> Iterator[Table]:
    metric, methods = scores.study.main_metric, scores.ranking(variant)
    values = scores.at(variant)[[scores.methods.index(method) for method in methods]]
    fits = scores.fits(variant)
    for name, section, noun, caption, groups in user_groups(scores, variant):
        rows = [
            [
                label,
                scores.count_users(users),
                *standing_cells(
                    contest(methods, np.where(users, values, np.nan), metric.direction, fits)
                ),
            ]
            for label, users in groups.items()
        ]
        columns = [Column(noun[:1].upper() + noun[1:], "text"), USERS, *STANDING]
        title = f"The best method by {noun}"
        yield Table(f"best-by-{name}", section, title, f"{caption} {TIED}", columns, rows)
        means = np.array([average(values[:, users]) for users in groups.values()]).T
        yield Table(
            f"by-{name}",
            section,
            f"{metric.title} by {noun}",
            "Averaged over all sizes. The best of each column is bold.",
            [METHOD, *map(Column, groups)],
            [[method, *row] for method, row in zip(methods, means.tolist(), strict=True)],
            {"best": places(is_best(means, metric, axis=0))},
            folded=not scores.study.about["real_newcomers"],
        )
    if periods := scores.study.rows("periods.csv", variant):
        yield _periods(periods)


def _periods(periods: list[dict[str, str]]) -> Table:
    counts = {"eligible": "Arrivals", "users": "Evaluated", "training_ratings": "Known before"}
    counts["relevant"] = "Liked later"
    shares = {"relevant_new": "New", "relevant_same_time": "Same time"}
    columns = [Column("Start", "text"), Column("End", "text")]
    columns += [Column(title, "count") for title in counts.values()]
    columns += [Column(title, "share") for title in shares.values()]
    rows = [
        [row["start"][:10], row["end"][:10], *(int(row[key]) for key in counts)]
        + [int(row[key]) / max(int(row["relevant"]), 1) for key in shares]
        for row in periods
    ]
    caption = (
        "Each method is fitted at a period's start (UTC), on the pairs of user and item known "
        "before. Liked later are the items that its evaluated users liked after the largest size. "
        "Some were new since that fit, and some came at the same time as the last one shown."
    )
    return Table("periods", "periods", "The periods", caption, columns, rows, folded=True)
