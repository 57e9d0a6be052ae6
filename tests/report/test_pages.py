import html
import re

import numpy as np
import pytest

from benchmarks.made_up_results import CARD, make_results
from firstrate.report.pages import write_pages
from tests.report.building import CONFIG, build_card, build_report


def text_of(page):
    markup = re.sub(r"<style>.*?</style>", "", page.read_text(encoding="utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def unscored(variant, size, metric):
    return np.nan if size == 5 or variant == "relevant_rating=5" else 0.2


RANKING = {"protocol": "given_n", "sizes": [2, 5]}
EDGES = {
    "one of everything": ({"algo2": 0.8}, {"users": 1, "sizes": [3]}, "is the only method"),
    "one user": ({"algo2": 0.8, "shrunk": 0.6}, {"users": 1, "sizes": [3]}, "only one user"),
    "all zero": (dict.fromkeys(["knn", "mr5", "popular"], 0), RANKING | {"noise": 0}, "tied"),
    "constant gap": ({"algo2": 0.8, "rf": 0.6}, {"noise": 0, "spread": 0}, "clearly best"),
    "visitors": (
        {"trending": 0.3, "mine": 0.2},
        {"protocol": "arrivals", "sizes": [0, 1, 20], "metrics": ["hit@3", "empty"], "repeats": 2},
        "hit@3",
    ),
    "interview": (
        {"newcomer": 0.3},
        {"protocol": "interview", "sizes": [0, 5], "sweep": {"ask": ["popular", "designed"]}},
        "newcomer",
    ),
    "nobody scored": (
        dict.fromkeys(["knn", "mr5", "popular"], unscored),
        RANKING | {"sweep": {"relevant_rating": [4, 5]}},
        "compare all 2 variants",
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edge", EDGES)
def test_degenerate_studies_show_no_nan(tmp_path, edge):
    methods, options, expected = EDGES[edge]
    reports = build_report(tmp_path / "reports", make_results(tmp_path / "s", methods, **options))
    assert expected in text_of(reports / "index.html")
    texts = [text_of(page) for page in reports.rglob("*.html")]
    for pattern in ("tables/*.csv", "tables/*.tex", "claims.json"):
        texts += [path.read_text(encoding="utf-8") for path in reports.rglob(pattern)]
    assert not re.search(r"\b(nan|NaN|inf|Infinity|None)\b(?!\.)", " ".join(texts))


def test_provenance_claims_and_card_say_what_was_run(reports):
    provenance, claims, card = (
        text_of(reports / "pages" / f"{name}.html")
        for name in ("provenance", "claims", "data-films")
    )
    checksum = CARD["checksums"]["ratings.csv"]
    for fact in ("seed: 7", "<i>é</i>.csv", checksum, np.__version__, "similarity is pearson"):
        assert fact in provenance
    for fact in ("This is not the paper's data", "proves little", "p = 1.44e-18"):
        assert fact in claims
    for fact in ("5,500", "3 empty rating", "75 of 100 users", CARD["credit"], checksum):
        assert fact in card


def test_what_left_the_config_leaves_the_report_and_nothing_else_does(tmp_path):
    results = make_results(tmp_path / "old", {"rf": 0.8}, sweep={"ask": ["random", "popular"]})
    reports = build_report(tmp_path / "reports", results)
    own = ["README.md", "studies/mine/notes.txt", "data/notes.txt"]
    for name in own:
        (reports / name).parent.mkdir(exist_ok=True)
        (reports / name).touch()
    bare = {"kind": "none", "attributes": 0, "items_described": 0, "coverage": []}
    build_card(reports, "index", CARD | {"changes": []}, bare)
    write_pages({}, ["index"], CONFIG, reports)
    left = {p.relative_to(reports).as_posix() for p in reports.rglob("*") if p.is_file()}
    pages = {
        "index.html",
        "answer.txt",
        *(f"pages/{n}.html" for n in ("claims", "provenance", "data-index")),
    }
    assert {name for name in left if not name.startswith("data/index/")} == {*own, *pages}
    assert "no studies" in text_of(reports / "index.html")
