"""The studies in the order of the overview, and which of them gives a data set's answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firstrate.analysis.claims.verdicts import NOT_TESTED
from firstrate.analysis.study import Study
from firstrate.files import read_json
from firstrate.report import focus
from firstrate.report.answer import as_lines
from firstrate.report.choices import choices
from firstrate.report.commands import commands
from firstrate.report.tables.protocol_tables import Side
from firstrate.report.wording import listed

RESULT_FILES = ("summary.csv", "tests.csv", "claims.json")
# These differ between studies without changing what is measured.
_INCIDENTAL = ("sweep", "dataset", "baselines", "predictions")


class StudyPages:
    """All that the templates show of one study."""

    def __init__(self, name: str, results: Path, reports: Path) -> None:
        self.name, self.study = name, Study(results)
        self.folder, self.page = f"studies/{name}", f"pages/study-{name}.html"
        self.link = self.page, f"Study “{name}”"
        self.is_real: bool = self.study.about["real_newcomers"]
        self.dataset: str = self.study.data(self.study.main_variant)["dataset"]
        self.yields_to: str | None = None
        """If another study gives the answer for this one's data set: which, and how they differ."""
        self.claims = read_json(results / "claims.json")
        self.choices = choices(self.study)
        self.files = [*RESULT_FILES[: 3 if self.study.paper else 2], *self.study.side_tables]
        tables = read_json(reports / self.folder / "tables" / "tables.json")
        figures = read_json(reports / self.folder / "figures" / "figures.json")
        judged = {verdicts["variant"]: verdicts for verdicts in self.claims["variants"]}
        self.variants = [
            tables[variant]
            | judged.get(variant, {"variant": variant, "claims": []})
            | {
                "label": focus.short_label(self.study, variant),
                "figures": figures[variant],
                "dataset": self.study.data(variant)["dataset"],
                "commands": [],
                "page": f"pages/variant-{place}-{name}.html" if place > 1 else self.page,
            }
            for place, variant in enumerate(self.study.main_first, 1)
        ]

    def tested(self, key: str) -> list[list[dict[str, Any]]]:
        """For each claim that some variant tested, its record in every variant."""
        rows = zip(*(variant[key] for variant in self.variants), strict=True)
        return [list(row) for row in rows if any(c["verdict"] != NOT_TESTED for c in row)]

    def sides(self) -> Iterator[Side]:
        """The main variant on each of the study's data sets."""
        wanted = self.study.differing_in("dataset", self.study.main_variant)
        for found in self.variants:
            if found["variant"] in wanted and found["answer"]["rows"]:
                yield Side(self.study, found["variant"], found["means"])


def in_order(
    studies: dict[str, Path], reports: Path, config: dict[str, Any], config_name: str
) -> list[StudyPages]:
    """As `firstrate fit` goes through them. The first on each data set gives its answer."""
    shown = [StudyPages(name, results, reports) for name, results in studies.items()]
    shown.sort(key=lambda entry: (not entry.is_real, entry.study.about.get("precedence", 0)))
    deciding: dict[str, StudyPages] = {}
    for entry in shown:
        for variant in entry.variants:
            answer, dataset = variant["answer"], variant["dataset"]
            decides = answer["method"] and dataset not in deciding
            if decides:
                deciding[dataset] = entry
            # An onboarding screen is a decision of its own, beside that of the data set.
            asks = entry.study.shows("questions") and variant is entry.variants[0]
            if answer["method"] and (asks or (decides and entry.is_real)):
                variant["commands"] = commands(entry.name, dataset, answer, config, config_name)
            else:
                answer["headline"] = answer["outcome"]
        if (first := deciding.get(entry.dataset, entry)) is not entry:
            found = f"For {entry.dataset}, the answer is that of the study “{first.name}”."
            entry.yields_to = f"{found} {_difference(entry, first)}"
    return shown


def _difference(entry: StudyPages, deciding: StudyPages) -> str:
    """Why a study may come out otherwise than the one that gives the answer."""
    ours, theirs = entry.study, deciding.study
    if ours.facts["protocol"] == theirs.facts["protocol"]:
        settings = [study.variants[study.main_variant] for study in (ours, theirs)]
        keys = [key for key in settings[0] if settings[0][key] != settings[1].get(key)]
        differing = [f"`{key}`" for key in keys if key not in _INCIDENTAL]
        later = "This one comes later in the config"
        return f"{later}, and differs in {listed(differing)}." if differing else f"{later}."
    if ours.shows("questions"):
        return "This one is for a site that asks its new users questions."
    if not ours.makes_lists:
        return "This one predicts established users' ratings, and makes no lists."
    if deciding.is_real:
        return (
            "Here established users stand in for newcomers, and methods also learn from what came "
            "later, so the order can be another."
        )
    return "This one follows another protocol."


def answer_text(shown: list[StudyPages]) -> Iterator[str]:
    """Each answer starts with its headline. A study that gives none gets only its outcome."""
    blocks = [block for entry in shown for block in _blocks(entry)]
    for place, (first, *rest) in enumerate(blocks):
        if place:
            yield ""
        yield _printable(first)
        yield from (f"  {_printable(line)}" for line in rest if line)
    if shown and not shown[0].is_real:
        yield "No study here tests real newcomers. For that, add one with `protocol: arrivals`."


def _blocks(entry: StudyPages) -> Iterator[list[str]]:
    """The lines of a study's main variant, and of any that decides for another data set."""
    for variant in entry.variants:
        answer, is_main = variant["answer"], variant is entry.variants[0]
        study = f"Study “{entry.name}”. {answer['setting']}"
        note = (entry.yields_to or "") if is_main else ""
        if variant["commands"] or (is_main and not note):
            yield [answer["headline"], study, note, *as_lines(answer, variant["commands"])]
        elif is_main:
            yield [study, answer["headline"], *answer["elsewhere"], note]


def _printable(line: str) -> str:
    """A title must not break a line, or steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
