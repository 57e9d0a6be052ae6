"""One variant's standings, the method to use, and the sentence that says so."""

from functools import cached_property

from firstrate.analysis.decision import simplest_of_the_best
from firstrate.analysis.leaders import Standing, beating_plain_lists, lead, standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.study import spans
from firstrate.report.interview_answer import interview_verdict
from firstrate.report.wording import names, with_share


class Findings:
    """Sentences, tables and `firstrate fit` all read these, and so tell one story."""

    def __init__(self, scores: Scores, variant: str) -> None:
        self.scores, self.study, self.variant = scores, scores.study, variant
        self.sizes = scores.scored_sizes(variant)
        self.overall = standing(scores, variant)
        self.is_real: bool = self.study.about["real_newcomers"]
        self.is_interview = self.study.shows("questions") and variant == self.study.main_variant

    @cached_property
    def by_size(self) -> dict[int, Standing]:
        return {size: standing(self.scores, self.variant, size) for size in self.sizes}

    @cached_property
    def plain_list(self) -> str | None:
        """The best list that is the same for everyone, if it has a personal rival."""
        plain = [method for method in self.overall.ranking if method in self.study.plain]
        return plain[0] if plain and self.study.personal else None

    @cached_property
    def paying(self) -> dict[int, list[str]]:
        """At each size, the personal methods that beat the best plain list, best first."""
        sizes = self.sizes if self.plain_list else []
        return {size: beating_plain_lists(self.scores, self.variant, size) for size in sizes}

    @cached_property
    def recommended(self) -> str:
        """The method that the headline names, and that `firstrate fit` ships."""
        if self.is_interview:
            return interview_verdict(self.scores, self.variant).method
        return simplest_of_the_best(self.scores, self.variant, self.overall)

    def at(self, sizes: list[int]) -> str:
        return f"{self.study.size_symbol} = {spans(sizes)}"

    def lift(self, method: str, rival: str, size: int | None = None) -> str:
        """A method's margin over a rival, with its interval and in per cent."""
        margin = lead(self.scores, self.variant, method, rival, size)
        return with_share(margin, self.scores.mean(self.variant, rival, size))

    def headline(self) -> str:
        """Only a study of real newcomers or of an onboarding screen gives an instruction."""
        if self.is_interview:
            return interview_verdict(self.scores, self.variant).headline
        return self._instruction() if self.is_real else self.outcome()

    def _instruction(self) -> str:
        method, overall = self.recommended, self.overall
        use = f"Use `{method}` for new users"
        if overall.verdict == "no rival":
            return f"{use}: it is the only method."
        if overall.verdict == "unknown":
            return f"{use} for now: only one user was scored, which proves nothing."
        if method == self.study.incumbent:
            return f"Keep `{method}`: no other method is shown to beat it{self._on_average}."
        if self.study.built_in[method] == "random":
            return f"{use}, or better check the data: random items beat every method."
        if method == self.plain_list:
            return f"{use}: no personal method is shown to beat this plain list{self._on_average}."
        if method != overall.leader:
            return f"{use}: it is simpler than `{overall.leader}`, and not shown to be worse."
        return f"{use}."

    def outcome(self) -> str:
        """What the study found, without telling anyone what to do."""
        method, overall = self.recommended, self.overall
        if overall.verdict == "no rival":
            return f"`{method}` is the only method."
        if overall.verdict == "unknown":
            return (
                f"`{method}` is the simplest, and only one user was scored, which proves nothing."
            )
        if method == self.plain_list:
            found = f"no personal method beats the best plain list{self._on_average}, `{method}`."
        elif method != overall.leader:
            why = "in use" if method == self.study.incumbent else "simpler"
            found = f"`{method}` is tied with the leader, `{overall.leader}`, and is {why}."
        elif overall.margin and not overall.margin.mean:
            found = f"{names([method, *overall.tied])} are tied."
        elif overall.tied:
            found = f"`{method}` leads, but {names(overall.tied, 2)} may be as good."
        else:
            found = f"`{method}` wins."
        if self.is_real:
            return found[0].upper() + found[1:]
        where = "Under the paper's protocol" if self.study.paper else "In this simulation"
        return f"{where}, {found}"

    @cached_property
    def beaten(self) -> dict[int, str]:
        """The sizes at which the recommended method is shown to lose, and to which method."""
        found, is_best_plain = {}, self.recommended == self.plain_list
        for size, place in self.by_size.items():
            if self.recommended not in [place.leader, *place.tied]:
                found[size] = place.leader
            elif is_best_plain and self.paying[size]:
                found[size] = self.paying[size][0]
        return found

    @property
    def _on_average(self) -> str:
        return " on average" if self.beaten else ""
