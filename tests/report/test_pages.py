import html
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks.made_up_results import CARD, make_results
from firstrate.files import read_json
from firstrate.report.pages import write_pages
from tests.project import made_up_tables
from tests.report.building import CONFIG, build_card, build_report


def text_of(page):
    markup = re.sub(r"<(style|script)>.*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.S)
    markup = re.sub(r"</?(a|b|code)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def unscored(variant, size, metric):
    return np.nan if size == 5 or variant == "relevant_rating=5" else 0.2


RANKING = {"protocol": "given_n", "sizes": [2, 5]}
EDGES = {
    "one of everything": ({"algo2": 0.8}, {"users": 1, "sizes": [3]}, "is the only method"),
    "one user": ({"algo2": 0.8, "shrunk": 0.6}, {"users": 1, "sizes": [3]}, "only one user"),
    "all zero": (dict.fromkeys(["knn", "mr5", "popular"], 0), RANKING | {"noise": 0}, "tied"),
    "constant gap": ({"algo2": 0.8, "rf": 0.6}, {"noise": 0, "spread": 0}, "rf wins"),
    "visitors": (
        {"trending": 0.3, "mine": 0.2},
        {"protocol": "arrivals", "sizes": [0, 1, 20], "metrics": ["hit@3", "empty"], "repeats": 2},
        "hit@3",
    ),
    "no data set scored": (
        dict.fromkeys("ab", lambda variant, *_: np.nan if "films" in variant else 0),
        {"protocol": "arrivals", "sweep": {"dataset": ["films", "shop"]}, "noise": 0},
        "No user could be scored",
    ),
    "one count of questions": (
        {"newcomer": 0.3},
        {"protocol": "interview", "sizes": [5], "users": 1},
        "Ask 5 questions",
    ),
    "interview": (
        {"newcomer": 0.3},
        {"protocol": "interview", "sizes": [0, 5], "sweep": {"ask": ["popular", "designed"]}},
        "newcomer",
    ),
    "nobody scored": (
        dict.fromkeys(["knn", "mr5", "popular"], unscored),
        RANKING | {"sweep": {"relevant_rating": [4, 5]}},
        "Compare all 2 variants",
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
    assert not re.search(r"\b(nan|NaN|inf|Infinity|None)\b(?!\.| that)", " ".join(texts))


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


def test_the_overview_sets_real_newcomers_beside_the_papers_protocol(reports):
    overview = text_of(reports / "index.html")
    assert overview.index("Study “real”, on") < overview.index("Study “index”, on")
    for fact in (
        "Made-up films",
        "at least 4 out of 5",
        "Of all 120 arrivals, the latest 60",
        "45 (5.0%) were unknown",
        "For films, the answer is that of the study “real”. Here established users stand in",
    ):
        assert fact in overview
    beside = pd.read_csv(reports / "pages/files/studies/real/real-beside-claims.csv", index_col=0)
    assert beside.index.tolist()[:4] == ["trending", "popular", "mr5", "bayes"]
    assert beside.filter(like="Rank").fillna(0).to_numpy()[:3].tolist() == [[1, 0], [2, 1], [3, 2]]
    assert beside["P@5, stand-ins"][1:3].to_dict() == pytest.approx(
        {"popular": 0.4, "mr5": 0.2}, abs=0.02
    )
    lines = (reports / "answer.txt").read_text(encoding="utf-8").splitlines()
    assert lines[0].startswith("Use `trending` for new users")
    assert sum("Use `" in line for line in lines) == 1


def test_the_overview_lists_every_tested_claim_and_no_other(reports):
    overview = text_of(reports / "index.html")
    verdicts = read_json(reports / "pages/files/studies/claims/claims-claims.json")["variants"][0]
    tested = [claim for claim in verdicts["claims"] if claim["comparisons"]]
    assert 5 < len(tested) < len(verdicts["claims"])
    assert [claim for claim in verdicts["claims"] if claim["statement"] in overview] == tested
    for verdict, count in Counter(claim["verdict"] for claim in tested).items():
        assert f"{count} {verdict}" in overview
    assert "not tested" not in overview
    counts = Counter(claim["verdict"] for claim in tested)
    summary = f"{len(tested)} claims: {counts['supported']} held, {counts['contradicted']} failed"
    assert summary in overview and summary in text_of(reports / "pages" / "claims.html")


def test_without_real_newcomers_nobody_is_told_what_to_use(tmp_path):
    methods = {
        "algo2": lambda _, size, __: 0.9 if size == 1 else 0,
        "mean": lambda _, size, __: 0.5 if size == 1 else 0,
    }
    results = make_results(tmp_path / "s", methods, sizes=[1, 5], noise=0)
    reports = build_report(tmp_path / "reports", results)
    overview = text_of(reports / "index.html")
    for text in (overview, (reports / "answer.txt").read_text(encoding="utf-8").replace("`", "")):
        assert "Under the paper's protocol, mean wins." in text
        assert "No study here tests real newcomers." in text
        assert "Use " not in text
    behind = "Averaged over ℓ = 1, 5, the paper's algo2 is behind the simple baseline mean."
    assert f"{behind} At ℓ = 5 it is level or ahead." in overview


def test_each_data_set_of_a_sweep_gets_its_own_instruction_and_command(tmp_path):
    methods = {"ease": lambda variant, *_: 0.5 if "shop" in variant else 0.1, "popular": 0.3}
    options = {"protocol": "arrivals", "sweep": {"dataset": ["films", "shop"]}}
    reports = build_report(tmp_path / "reports", make_results(tmp_path / "s", methods, **options))
    films, shop = (reports / "answer.txt").read_text(encoding="utf-8").split("\n\n")
    assert films.startswith("Use `popular`") and "--dataset films --method popular" in films
    assert shop.startswith("Use `ease`") and "--dataset shop --method ease" in shop
    assert "For shop: Use ease for new users." in text_of(reports / "index.html")


def test_a_card_counts_the_attributes_of_the_items_that_are_kept(project):
    ratings, items = made_up_tables()
    items["a"] = (items["item"] == 0).astype(int)
    ratings = ratings.drop(ratings.query("item == 0").index[2:])
    ratings.to_csv(project.folder / "ratings.csv", index=False)
    items.to_csv(project.folder / "items.csv", index=False)
    project.set("studies", {}).set("datasets.mine.min_item_ratings", 3).run("--cores", "1")
    coverage = pd.read_csv(project.folder / "reports/data/mine/attributes.csv", index_col=0)
    assert sorted(coverage["Items"]) == sorted(items.loc[1:, list("bcdef")].sum())
    card = text_of(project.folder / "reports/pages/data-mine.html")
    assert "(min_item_ratings)" in card and "`" not in card


def test_a_config_without_studies_shows_its_data(tmp_path):
    reports = tmp_path / "reports"
    bare = {"kind": "none", "attributes": 0, "items_described": 0, "coverage": []}
    build_card(reports, "index", CARD | {"changes": []}, bare)
    write_pages({}, ["index"], CONFIG, reports)
    assert "no studies" in text_of(reports / "index.html")
    assert "None, so only collaborative" in text_of(reports / "pages" / "data-index.html")
    assert not (reports / "answer.txt").read_text()
