"""Tables about the evaluated users."""

from typing import Any

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.report import focus
from firstrate.report.tables.score_tables import is_best, places
from firstrate.report.tables.table import RATINGS, Column, Table, method_columns, size_column
from firstrate.report.wording import is_missing

# A report gets passed around, and an id may be an e-mail address. So users are numbered.
USER = Column("User", "text")
NUMBERED = "A user's number is their row in the study's `users.parquet`, counted from 1."


def described_users(scores: Scores, variant: str) -> Table:
    study = scores.study
    users = scores.user_facts
    columns = {"ratings": RATINGS}
    if study.shows("users"):
        columns["attributes"] = Column("Attributes", "count")
    columns |= {"mean": Column("Mean", "brief"), "std": Column("Deviation", "brief")}
    for key in users:
        if key.startswith("count_"):
            columns[key] = Column(key.removeprefix("count_"), "count")
    caption = "Each evaluated user's ratings in this study, and how many lie at each level."
    if study.data(variant)["is_events"]:
        columns = {"ratings": Column("Items", "count")}
        caption = "How many items each evaluated user met."
    at = scores.user_rows(variant)
    shown = {key: column for key, column in columns.items() if _has_values(users.get(key), at)}
    rows = [[str(row + 1), *(users[key][row] for key in shown)] for row in at.values()]
    if study.shows("users"):
        caption += " As the paper's Tables 1 and 6."
    return Table(
        "users",
        "users",
        "The users",
        f"{caption} {NUMBERED}",
        [USER, *shown.values()],
        rows,
        folded=not study.shows("users"),
    )


def _has_values(column: list[Any] | None, rows: dict[str, int]) -> bool:
    """Each data set of a sweep has rating levels of its own."""
    return column is not None and not all(is_missing(column[row]) for row in rows.values())


def user_errors(scores: Scores, variant: str) -> Table:
    size = focus.paper_size(scores, variant)
    methods = scores.ranking(variant, size=size)
    errors = np.array([scores.pooled(variant, method, [size]) for method in methods]).T
    rows = scores.user_rows(variant)
    numbers = np.array([rows.get(user, -1) + 1 for user in scores.users])
    scored = np.flatnonzero(~np.isnan(errors).all(axis=1))
    scored = scored[np.argsort(numbers[scored])]
    errors, users = errors[scored], list(map(str, numbers[scored]))
    errors = np.vstack([average(errors, axis=0), errors])
    return Table(
        "user-errors",
        "users",
        f"Each user's {scores.study.main_metric.title} at {scores.study.size_symbol} = {size}",
        f"Folds averaged, with each row's best in bold. As the paper's Table 2. {NUMBERED}",
        [USER, *method_columns(methods)],
        [[key, *row] for key, row in zip(["(average)", *users], errors.tolist(), strict=True)],
        {"best": places(is_best(errors, scores.study.main_metric))},
    )


def left_out(scores: Scores, variant: str) -> Table:
    study, data = scores.study, scores.study.data(variant)
    items = scores.user_column(variant, "ratings")
    columns = [size_column(study), Column("Scored", "count"), Column("Left out", "count")]
    columns += [Column("Too few items", "count"), Column("Liked nothing further", "count")]
    rows = []
    for size, scored in scores.scored_users(variant).items():
        gone = int(scores.count_users(items < size)) if data["counts"] else 0
        lost, shown = data["users"] - scored, data.get("shown", {}).get(str(size))
        rows.append([size, scored, lost, gone, lost - gone, shown])
    return Table(
        "left-out",
        "users",
        "Users scored and left out",
        f"Of the {data['users']:,} evaluated users. One who cannot be scored is left out for all "
        "methods alike. The items shown are the mean over those who were scored.",
        [*columns, Column("Items shown", "brief")],
        rows,
    )
