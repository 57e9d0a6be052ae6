"""The report's pages: static HTML that needs no server or network, and reads without script."""

import shutil
from collections.abc import Iterator
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import Any

from firstrate.analysis.claims.verdicts import NOT_TESTED
from firstrate.analysis.study import Study
from firstrate.files import atomic, read_json, write_text
from firstrate.report import focus
from firstrate.report.answer import as_lines
from firstrate.report.choices import choices
from firstrate.report.markup import Glossary, environment, offered
from firstrate.report.tables.protocol_tables import Side, side_by_side
from firstrate.report.tables.table_files import save_table
from firstrate.report.wording import WITHHELD

RESULT_FILES = ("summary.csv", "tests.csv", "claims.json")
ENDINGS = {"tables": ("csv", "tex"), "figures": ("pdf", "svg")}


class StudyPages:
    """All that the templates show of one study."""

    def __init__(self, name: str, results: Path, reports: Path) -> None:
        self.name, self.study = name, Study(results)
        self.folder, self.page = f"studies/{name}", f"pages/study-{name}.html"
        self.link = self.page, f"Study “{name}”"
        self.is_real: bool = self.study.about["real_newcomers"]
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


def write_pages(
    studies: dict[str, Path], datasets: list[str], config: dict[str, Any], reports: Path
) -> None:
    shown = [StudyPages(name, results, reports) for name, results in studies.items()]
    shown.sort(key=lambda entry: not entry.is_real)
    cards = {name: read_json(reports / "data" / name / "card.json") for name in datasets}
    methods = {
        method["name"]: method | {"kind": focus.kind(entry.study, method["name"])}
        for entry in shown
        for method in entry.study.facts["methods"]
    }
    glossary = Glossary({name: method["summary"] for name, method in methods.items()})
    templates = environment(glossary)

    def render(folder: Path, template: str, page: str, **values: Any) -> None:
        root = "../" * page.count("/")
        glossary.page = f"{root}pages/glossary.html"
        values |= {"studies": shown, "cards": cards, "page": page, "root": root}
        write_text(folder / Path(page).name, templates.get_template(template).render(values))

    with atomic(reports / "pages") as pages:
        for entry in shown:
            for variant in entry.variants:
                render(pages, "study.html", variant["page"], entry=entry, variant=variant)
        for name, card in cards.items():
            render(pages, "card.html", f"pages/data-{name}.html", name=name, **card)
        render(pages, "claims.html", "pages/claims.html")
        render(pages, "glossary.html", "pages/glossary.html", methods=methods.values())
        render(
            pages,
            "provenance.html",
            "pages/provenance.html",
            config=_without_user_ids(config, cards),
        )
        _copy_downloads(shown, cards, reports, pages)
        beside = {entry.name: list(_beside_others(entry, shown, pages)) for entry in shown}
    render(reports, "index.html", "index.html", beside=beside)
    write_text(reports / "answer.txt", "".join(f"{line}\n" for line in _answer_text(shown)))


def _without_user_ids(config: dict[str, Any], cards: dict[str, Any]) -> dict[str, Any]:
    """`keep` and `liked` may choose rows by their user."""
    config = deepcopy(config)
    for name, settings in config.get("datasets", {}).items():
        tables = cards[name]["card"].get("tables", []) if name in cards else []
        columns = [column for table in tables for column in table["columns"]]
        for key in ("keep", "liked"):
            tested = [column for column in columns if column["role"] == key]
            for written, column in zip(settings.get(key, {}), tested, strict=False):
                if column.get("names_users"):
                    settings[key][written] = WITHHELD
    return config


def _answer_text(shown: list[StudyPages]) -> Iterator[str]:
    """Beside a study of real newcomers, the papers' protocols get only their headline."""
    for entry in shown:
        brief = bool(entry.study.paper) and shown[0].is_real
        yield from as_lines(entry.name, entry.variants[0]["answer"], brief)
    if shown and not shown[0].is_real:
        yield "No study here tests real newcomers. For that, add one with `protocol: arrivals`."


def _copy_downloads(
    shown: list[StudyPages], cards: dict[str, Any], reports: Path, pages: Path
) -> None:
    sources = {f"{e.folder}/{name}": e.study.results / name for e in shown for name in e.files}
    for part, endings in ENDINGS.items():
        stems = [f"data/{name}/{item['name']}" for name in cards for item in cards[name][part]]
        for entry in shown:
            stems += [f"{entry.folder}/{part}/{i['name']}" for v in entry.variants for i in v[part]]
        sources |= {name: reports / name for name in map(".".join, product(stems, endings))}
    for name, source in sources.items():
        target = pages / offered(name).removeprefix("pages/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _beside_others(
    entry: StudyPages, shown: list[StudyPages], pages: Path
) -> Iterator[dict[str, Any]]:
    """A study of real newcomers beside each study of stand-ins on the same data."""
    others = [side for other in shown if not other.is_real for side in other.sides()]
    for real, other in product(entry.sides() if entry.is_real else (), others):
        if table := side_by_side(real, other):
            name = table.name + focus.file_suffix(entry.study, real.variant)
            target = pages / offered(f"{entry.folder}/{name}").removeprefix("pages/")
            table.name = target.name
            yield save_table(table, target.parent, sharing=entry.study.sharing) | {"name": name}
