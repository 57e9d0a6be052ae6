"""Tables about the evaluated users."""

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.report import focus
from firstrate.report.tables.score_tables import is_best, places
from firstrate.report.tables.table import RATINGS, Column, Table

USER = Column("User", "text")


def described_users(scores: Scores) -> Table:
    study = scores.study
    users = scores.user_facts
    columns = {"user": USER, "ratings": RATINGS}
    if study.shows("users"):
        columns["attributes"] = Column("Attributes", "count")
    columns |= {"mean": Column("Mean", "brief"), "std": Column("Deviation", "brief")}
    for key in users:
        if key.startswith("count_"):
            columns[key] = Column(key.removeprefix("count_"), "count")
    by_user = {row[0]: list(row) for row in zip(*(users[key] for key in columns), strict=True)}
    rows = [by_user[user] for user in scores.users]
    caption = "Each evaluated user's ratings in this study, and how many lie at each level."
    if study.shows("users"):
        caption += " As the paper's Tables 1 and 6."
    return Table("users", "users", "The users", caption, list(columns.values()), rows)


def user_errors(scores: Scores, variant: str) -> Table:
    size = focus.paper_size(scores, variant)
    methods = scores.ranking(variant, size=size)
    errors = np.array([scores.pooled(variant, method, [size]) for method in methods]).T
    errors = np.vstack([average(errors, axis=0), errors])
    return Table(
        "user-errors",
        "users",
        f"Each user's MAE at ℓ = {size}",
        "Folds averaged, with each row's best in bold. As the paper's Table 2.",
        [USER, *map(Column, methods)],
        [
            [key, *row]
            for key, row in zip(["(average)", *scores.users], errors.tolist(), strict=True)
        ],
        {"best": places(is_best(errors, scores.study.main_metric))},
    )


def left_out(scores: Scores, variant: str) -> Table:
    scored = (~np.isnan(scores.block(variant))).any(axis=1).sum(axis=1).tolist()
    drawn = scores.study.data(variant)["users"]
    return Table(
        "left-out",
        "users",
        "Users scored and left out",
        "A user with no relevant item among their hidden ratings cannot be scored, and is left "
        "out for all methods alike.",
        [RATINGS, Column("Scored", "count"), Column("Left out", "count")],
        [[size, count, drawn - count] for size, count in zip(scores.sizes, scored, strict=True)],
    )
