"""The answer to "which method, with this many ratings, and how sure?"."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from firstrate.analysis.comparisons import compare
from firstrate.analysis.leaders import Standing, standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA
from firstrate.report import focus
from firstrate.report.tables.table import (
    INTERVAL,
    RATINGS,
    Column,
    Table,
    is_missing,
    number,
    some_names,
)

TIED = (
    "A method is tied with the best unless a paired t-test, corrected for picking the best "
    "after the fact, separates them."
)


class Advice:
    def __init__(self, scores: Scores, variant: str) -> None:
        self.scores, self.variant = scores, variant
        sizes, private = scores.scored_sizes(variant), scores.study.private
        self.standings = [standing(scores, variant, size) for size in sizes]
        self.private: dict[int, Standing] = {}
        if 0 < len(private) < len(scores.methods):
            self.private = {size: standing(scores, variant, size, private) for size in sizes}

    def first_screen(self) -> dict[str, Any]:
        shown = focus.landmarks([place.size for place in self.standings])
        leader, wins = Counter(place.ranking[0] for place in self.standings).most_common(1)[0]
        return {
            "leader": leader,
            "leads": wins,
            "clearly": sum(p.ranking[0] == leader and not p.tied for p in self.standings),
            "sizes": len(self.standings),
            "rows": [self._row(place) for place in self.standings if place.size in shown],
        }

    def _row(self, place: Standing) -> dict[str, Any]:
        metric = self.scores.study.main_metric
        low, high = (number(end, ".3f") for end in np.clip(place.interval, metric.low, metric.high))
        row: dict[str, Any] = {
            "size": place.size,
            "method": place.ranking[0],
            "mean": number(place.mean, ".3f"),
            "interval": None if is_missing(place.interval) else f"{low} to {high}",
            "rivals": len(place.ranking) - 1,
            "tied": some_names(place.tied, 2),
            "private": None,
        }
        private = self.private.get(place.size)
        if private and private.ranking[0] != place.ranking[0]:
            row["private"] = {
                "method": private.ranking[0],
                "mean": number(private.mean, ".3f"),
                "tied": bool(private.tied),
            }
        return row

    def tables(self) -> Iterator[Table]:
        yield self._leaders("best-methods", "The best method at each size", self.standings)
        if self.private:
            title = "The best method that uses no other user's data"
            yield self._leaders("best-private-methods", title, list(self.private.values()))
        if len(self.scores.methods) > 1:
            yield self._ranges()

    def _leaders(self, name: str, title: str, standings: list[Standing]) -> Table:
        score = Column(self.scores.study.main_metric.title)
        columns = [RATINGS, Column("Best", "method"), score, INTERVAL, Column("Tied", "names")]
        rows = [[p.size, p.ranking[0], p.mean, p.interval, p.tied] for p in standings]
        return Table(name, "leaders", title, TIED, columns, rows, folded=True)

    def _ranges(self) -> Table:
        scores, study = self.scores, self.scores.study
        baseline = focus.baseline(study)
        p = compare(scores, self.variant, study.metric, baseline).p

        def pattern(place: Standing) -> tuple[str, str, list[str]]:
            row = zip(scores.methods, p[scores.sizes.index(place.size)], strict=True)
            similar = [method for method, value in row if value >= ALPHA and method != baseline]
            return place.ranking[0], place.ranking[1], similar if study.paper == "hypercube" else []

        columns = [Column("From", "count"), Column("To", "count"), Column("Best", "method")]
        columns += [Column("Second", "method"), Column("Tied with the best", "names")]
        caption = f"Ranges of the number of ratings with one outcome. {TIED}"
        if study.paper == "hypercube":
            columns.append(Column(f"Similar to {baseline}", "names"))
            caption += " Similar means that an uncorrected paired t-test finds no difference, as "
            caption += "in the paper's Tables 5 and 8."
        rows = []
        for (best, second, similar), group in groupby(self.standings, pattern):
            places = list(group)
            tied = list(dict.fromkeys(method for place in places for method in place.tied))
            row = [places[0].size, places[-1].size, best, second, tied, similar]
            rows.append(row[: len(columns)])
        caption += " A tie at any size of a range counts."
        return Table("ranges", "leaders", "Who leads where", caption, columns, rows, keys=2)
