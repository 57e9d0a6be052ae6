"""The report's pages: static HTML that needs no server or network, and reads without script."""

import shutil
from collections.abc import Iterator
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import Any

from firstrate.files import atomic, read_json, write_text
from firstrate.methods.registry import STRATEGIES
from firstrate.report import focus
from firstrate.report.commands import DEFAULT_CONFIG
from firstrate.report.markup import Glossary, environment, offered
from firstrate.report.overview import StudyPages, answer_text, in_order
from firstrate.report.tables.protocol_tables import side_by_side
from firstrate.report.tables.table_files import save_table
from firstrate.report.wording import WITHHELD
from firstrate.safe_csv import mark_encoding

ENDINGS = {"tables": ("csv", "tex"), "figures": ("pdf", "svg")}


def write_pages(
    studies: dict[str, Path],
    datasets: list[str],
    config: dict[str, Any],
    reports: Path,
    config_name: str = DEFAULT_CONFIG,
) -> None:
    """`config_name` is what a command calls the config: its path, or a preset's name."""
    shown = in_order(studies, reports, config, config_name)
    cards = {name: read_json(reports / "data" / name / "card.json") for name in datasets}
    methods = {
        method["name"]: method | {"kind": focus.kind(entry.study, method["name"])}
        for entry in shown
        for method in entry.study.facts["methods"]
    }
    asked = {e.study.setting("ask", variant) for e in shown for variant in e.study.variants}
    strategies = {name: strategy for name, strategy in STRATEGIES.items() if name in asked}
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
        render(
            pages,
            "glossary.html",
            "pages/glossary.html",
            methods=methods.values(),
            strategies=strategies,
        )
        render(
            pages,
            "provenance.html",
            "pages/provenance.html",
            config=_without_user_ids(config, cards),
        )
        _copy_downloads(shown, cards, reports, pages)
        beside = {entry.name: list(_beside_others(entry, shown, pages)) for entry in shown}
    render(reports, "index.html", "index.html", beside=beside)
    write_text(reports / "answer.txt", "".join(f"{line}\n" for line in answer_text(shown)))


def _without_user_ids(config: dict[str, Any], cards: dict[str, Any]) -> dict[str, Any]:
    """`keep` and `liked` may choose rows by their user, or by a context that few users share."""
    config = deepcopy(config)
    for name, settings in config.get("datasets", {}).items():
        tables = cards[name]["card"].get("tables", []) if name in cards else []
        columns = [column for table in tables for column in table["columns"]]
        for key in ("keep", "liked"):
            tested = [column for column in columns if column["role"] == key]
            for written, column in zip(settings.get(key, {}), tested, strict=False):
                if column.get("describes_users"):
                    settings[key][written] = WITHHELD
    return config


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
        if target.suffix == ".csv":
            mark_encoding(target)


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
