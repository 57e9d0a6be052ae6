"""Running every job of the report, in the workflow's order."""

from benchmarks.made_up_results import ATTRIBUTES, CARD
from firstrate.analysis.claims.study_claims import write_claims
from firstrate.analysis.comparisons import write_tests
from firstrate.analysis.summary import write_summary
from firstrate.files import write_json
from firstrate.report.cards import write_card
from firstrate.report.figures import write_figures
from firstrate.report.pages import write_pages
from firstrate.report.tables.study_tables import write_tables

CONFIG = {"seed": 7, "datasets": {"films": {"format": "table", "ratings": "<i>é</i>.csv"}}}


def build_card(reports, name="films", card=CARD, attributes=ATTRIBUTES):
    sources = [reports.parent / "prepared" / file for file in ("card.json", "attributes.json")]
    for path, value in zip(sources, (card, attributes), strict=True):
        write_json(path, value)
    write_card(*sources, reports / "data" / name)


def build_report(reports, *results):
    for folder in results:
        for job in (write_summary, write_tests, write_claims):
            job(folder)
        write_tables(folder, reports / "studies" / folder.name / "tables")
        write_figures(folder, reports / "studies" / folder.name / "figures")
    build_card(reports)
    write_pages({folder.name: folder for folder in results}, ["films"], CONFIG, reports)
    return reports
