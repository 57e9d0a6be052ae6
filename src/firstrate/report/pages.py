"""The report's pages: static HTML that needs no script, server or network."""

import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from firstrate.analysis.study import Study, spans
from firstrate.files import atomic, read_json, write_text
from firstrate.report.choices import readings
from firstrate.report.drawing.colours import colour
from firstrate.report.tables.table import number, signed

DOWNLOADS = ("summary.csv", "tests.csv", "claims.json")


class StudyPages:
    """All that the templates show of one study."""

    def __init__(self, name: str, results: Path, reports: Path) -> None:
        self.name, self.study = name, Study(results)
        self.folder = f"studies/{name}"
        self.claims = read_json(results / "claims.json")
        self.readings = readings(self.study)
        tables = read_json(reports / self.folder / "tables" / "tables.json")
        figures = read_json(reports / self.folder / "figures" / "figures.json")
        judged = self.claims["variants"] or [
            {"variant": variant, "claims": [], "yardsticks": []}
            for variant in self.study.main_first
        ]
        self.variants = [
            tables[verdicts["variant"]]
            | verdicts
            | {
                "figures": figures[verdicts["variant"]],
                "tally": Counter(claim["verdict"] for claim in verdicts["claims"]),
                "page": f"pages/variant-{place}-{name}.html" if place > 1 else self.page,
            }
            for place, verdicts in enumerate(judged, 1)
        ]
        marked = self.study.private
        self.shared = set(self.study.methods) - set(self.study.private) if marked else set()

    @property
    def page(self) -> str:
        return f"pages/study-{self.name}.html"


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("firstrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "colour": colour,
        "number": number,
        "signed": signed,
        "spans": spans,
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        "yaml": lambda value: yaml.safe_dump(value, sort_keys=False, allow_unicode=True),
    }
    return environment


def write_pages(
    studies: dict[str, Path], datasets: list[str], config: dict[str, Any], reports: Path
) -> None:
    shown = [StudyPages(name, results, reports) for name, results in studies.items()]
    cards = {name: read_json(reports / "data" / name / "card.json") for name in datasets}
    environment = _environment()

    def render(folder: Path, template: str, page: str, **values: Any) -> None:
        values |= {"studies": shown, "cards": cards, "page": page, "root": "../" * page.count("/")}
        write_text(folder / Path(page).name, environment.get_template(template).render(values))

    with atomic(reports / "pages") as pages:
        for entry in shown:
            (pages / "files" / entry.name).mkdir(parents=True)
            for name in DOWNLOADS:
                shutil.copyfile(entry.study.results / name, pages / "files" / entry.name / name)
            for variant in entry.variants:
                render(pages, "study.html", variant["page"], entry=entry, variant=variant)
        for name, card in cards.items():
            render(pages, "card.html", f"pages/data-{name}.html", name=name, **card)
        render(pages, "claims.html", "pages/claims.html")
        render(pages, "provenance.html", "pages/provenance.html", config=config)
    render(reports, "index.html", "index.html")
    answers = ("\n".join(entry.variants[0]["lines"]) + "\n" for entry in shown)
    write_text(reports / "answer.txt", "\n".join(answers))
