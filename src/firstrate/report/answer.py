"""The answer to "which method, by how much, and how sure?", for pages and for plain text."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from firstrate.analysis.leaders import Standing, beating_plain_lists, lead, standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.study import spans
from firstrate.report import assumptions, focus
from firstrate.report.interview_answer import interview_answer, interview_verdict
from firstrate.report.wording import names, number, with_interval

UNSCORED = "No user could be scored: none has a hidden item that they liked."


class Findings:
    """One variant's standings. Sentences and tables all read them, and so tell one story."""

    def __init__(self, scores: Scores, variant: str) -> None:
        self.scores, self.study, self.variant = scores, scores.study, variant
        self.sizes = scores.scored_sizes(variant)
        self.overall = standing(scores, variant)

    @cached_property
    def by_size(self) -> dict[int, Standing]:
        return {size: standing(self.scores, self.variant, size) for size in self.sizes}

    @cached_property
    def plain_list(self) -> str | None:
        """The best list that is the same for everyone, if it has a personal rival."""
        plain = [method for method in self.overall.ranking if method in self.study.plain]
        return plain[0] if plain and self.study.personal else None

    def beating_plain_list(self, size: int | None = None) -> list[str]:
        return beating_plain_lists(self.scores, self.variant, size)

    @cached_property
    def plain_list_holds(self) -> bool:
        """Whether there is a plain list that no personal method is shown to beat on average."""
        contends = self.plain_list in [self.overall.leader, *self.overall.tied]
        return contends and not self.beating_plain_list()

    @property
    def recommended(self) -> str:
        """The method that the verdict says to use."""
        if self.study.shows("questions"):
            return interview_verdict(self.scores, self.variant).method
        return self.plain_list if self.plain_list and self.plain_list_holds else self.overall.leader

    def at(self, sizes: list[int]) -> str:
        return f"{self.study.size_symbol} = {spans(sizes)}"

    def headline(self) -> str:
        if self.study.shows("questions") and self.variant == self.study.main_variant:
            return interview_verdict(self.scores, self.variant).headline
        overall, leader = self.overall, f"`{self.overall.leader}`"
        if overall.verdict == "no rival":
            return f"{leader} is the only method."
        if overall.verdict == "unknown":
            return f"{leader} leads, but only one user was scored, which proves nothing."
        real = self.study.about["real_newcomers"]
        if self.plain_list_holds:
            found = f"no personal method beats the best plain list, `{self.plain_list}`"
            found = f"on average {found}." if self._personal_wins else f"{found}."
        elif overall.margin and not overall.margin.mean:
            found = f"{names([overall.leader, *overall.tied])} are tied."
        elif overall.tied:
            found = f"{leader} leads, but {names(overall.tied, 2)} may be as good."
        else:
            found = f"use {leader} for new users." if real else f"{leader} wins."
        if real:
            return found[0].upper() + found[1:]
        where = "Under the paper's protocol" if self.study.paper else "In this simulation"
        return f"{where}, {found}"

    def details(self) -> Iterator[str]:
        overall, title = self.overall, self.study.main_metric.title
        where = f"At {self.at(self.sizes)}"
        if self.sizes[1:]:
            where = f"Averaged over {self.at(self.sizes)}"
        found = f"{where}, `{overall.leader}` has {title} {number(overall.score.mean, '.3f')}"
        if overall.margin:
            found += f". Its margin over the runner-up, `{overall.runner_up}`, is "
            found += with_interval(overall.margin)
        yield f"{found}."
        yield from self._against_plain_list()
        yield from self._exceptions()
        is_demo = self.study.data(self.variant)["card"]["format"] == "demo"
        if is_demo and self.study.with_role("ours"):
            yield "firstrate's own methods were designed on this data, which flatters them."
        private = [method for method in overall.ranking if method in self.study.private]
        if private and private[0] != overall.leader:
            cost = with_interval(lead(self.scores, self.variant, overall.leader, private[0]))
            yield (
                f"The best method that needs no other user's data is `{private[0]}`. "
                f"That privacy costs {cost} in {title}."
            )

    @cached_property
    def _personal_wins(self) -> list[int]:
        """The sizes at which a plain list that holds on average does not."""
        return [
            size for size in self.sizes if self.plain_list_holds and self.beating_plain_list(size)
        ]

    def _against_plain_list(self) -> Iterator[str]:
        if not self.plain_list:
            return
        best = next(method for method in self.overall.ranking if method in self.study.personal)
        if {best, self.plain_list} != set(self.overall.ranking[:2]):
            ahead, behind = sorted([best, self.plain_list], key=self.overall.ranking.index)
            kind = "plain list" if behind == self.plain_list else "personal method"
            margin = with_interval(lead(self.scores, self.variant, ahead, behind))
            yield f"Its margin over the best {kind}, `{behind}`, is {margin}."
        if sizes := self._personal_wins:
            winners = list(dict.fromkeys(self.beating_plain_list(size)[0] for size in sizes))
            yield f"At {self.at(sizes)}, the best plain list does lose, to {names(winners)}."

    def _exceptions(self) -> Iterator[str]:
        """The sizes at which the overall leader is shown not to be the best."""
        beaten: dict[str, list[int]] = {}
        for size, place in self.by_size.items():
            if (
                self.overall.leader not in [place.leader, *place.tied]
                and size not in self._personal_wins
            ):
                beaten.setdefault(place.leader, []).append(size)
        for method, sizes in beaten.items():
            yield f"At {self.at(sizes)}, `{method}` is better than `{self.overall.leader}`."

    def rows(self) -> Iterator[dict[str, Any]]:
        metric = self.study.main_metric
        for size in focus.landmarks(self.sizes):
            place = self.by_size[size]
            interval = (
                place.score.interval
                and np.clip(place.score.interval, metric.low, metric.high).tolist()
            )
            yield {
                "size": size,
                "leader": place.leader,
                "score": [place.score.mean, interval],
                "runner_up": place.runner_up,
                "margin": place.margin,
                "verdict": place.verdict,
                "tied": names(place.tied, 1),
            }


def full_answer(findings: Findings) -> dict[str, Any]:
    """All that a page says of a variant before its tables."""
    scores, study, variant = findings.scores, findings.study, findings.variant
    answer: dict[str, Any] = {"headline": UNSCORED, "details": [], "rows": [], "items": []}
    if findings.sizes and study.shows("questions") and variant == study.main_variant:
        answer |= interview_answer(scores, variant)
    elif findings.sizes:
        answer |= {"headline": findings.headline(), "details": list(findings.details())}
        answer["rows"] = list(findings.rows())
    return answer | {
        "elsewhere": list(_other_datasets(scores)) if variant == study.main_variant else [],
        "setting": assumptions.setting(study, variant),
        "rests_on": list(assumptions.sentences(scores, variant, findings.overall.leader)),
    }


def _other_datasets(scores: Scores) -> Iterator[str]:
    study = scores.study
    for variant in filter(scores.scored_sizes, study.differing_in("dataset", study.main_variant)):
        if variant != study.main_variant:
            yield f"On {study.data(variant)['dataset']}: {Findings(scores, variant).headline()}"


def as_lines(name: str, answer: dict[str, Any], brief: bool = False) -> list[str]:
    items = [f"The first items to show: {'; '.join(answer['items'])}."] if answer["items"] else []
    body = [answer["headline"], *([] if brief else answer["details"] + items), *answer["elsewhere"]]
    return [f"Study “{name}”. {answer['setting']}", *(f"  {line}" for line in body)]
