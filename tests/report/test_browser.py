import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.made_up_results import AWKWARD

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
TABLET = {"width": 1024, "height": 768}
# Cells that reach beyond their panel, in the answer or in a table that gets half a page.
CLIPPED = """[...document.querySelectorAll('.advice td, .columns .numbers th')].filter(cell =>
    cell.getBoundingClientRect().right > cell.closest('.panel').getBoundingClientRect().right - 12
).map(cell => cell.textContent)"""
OPEN_FOLDS = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET.split(), "--disable-sync"]
        )


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=LAPTOP, offline=True) as context:
        yield context.new_page()


def local(address):
    parts = urlsplit(address)
    assert parts.scheme == "file"
    return Path(url2pathname(parts.path))


def test_every_page_and_file_is_reachable_and_nothing_is_fetched_from_outside(page, reports):
    requests, errors, links, anchors = [], [], set(), set()
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    pending, visited = {reports / "index.html"}, set()
    while pending:
        visited.add(current := pending.pop())
        page.goto(current.as_uri())
        links.update(page.eval_on_selector_all("a", "links => links.map(a => a.href)"))
        page.evaluate(OPEN_FOLDS)
        ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
        anchors.update((current, name) for name in ["", *ids])
        assert page.evaluate("[...document.images].every(i => i.complete && i.naturalWidth > 0)")
        assert page.locator("script").count() == 1
        for size in (PHONE, TABLET, LAPTOP):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], current
            assert size is PHONE or page.evaluate(CLIPPED) == [], (current, size)
        pending |= {local(link) for link in links if local(link).suffix == ".html"} - visited

    files = {path for path in reports.rglob("*.*") if path.is_file()}
    linked = {local(link) for link in links}
    assert linked == {reports / "index.html"} | {f for f in files if reports / "pages" in f.parents}
    assert {(local(link), urlsplit(link).fragment) for link in links if "#" in link} <= anchors
    assert {local(request) for request in requests} <= files
    assert not errors


def test_the_first_screen_holds_the_answer_for_real_newcomers(page, reports):
    page.goto((reports / "index.html").as_uri())
    answer = page.locator(".answer").first
    box = answer.locator("table").bounding_box()
    assert box["y"] + box["height"] <= LAPTOP["height"]
    assert answer.inner_text().startswith("Use trending for new users")
    cells = answer.locator("tbody tr").first.inner_text().split()
    assert (cells[:3], cells[4], cells[-1]) == (["0", "visitor", "mr5"], "trending", "no")


def test_a_name_and_a_claim_each_lead_to_their_explanation(page, reports):
    page.goto((reports / "pages" / "study-index.html").as_uri())
    page.locator("td").get_by_role("link", name="50% $x_1$").first.click()
    assert "A made-up method called 50% $x_1$." in page.locator(":target + dd").inner_text()

    page.goto((reports / "pages" / "variant-2-index.html").as_uri())
    page.evaluate(OPEN_FOLDS)
    claim = page.locator(".claim-list a").first
    statement = claim.inner_text()
    claim.click()
    expect(page.locator(":target h4")).to_have_text(statement)
    expect(page.locator(":target")).to_be_visible()


def ranking(page, reports):
    page.goto((reports / "pages" / "study-claims.html").as_uri())
    return page.locator(".table", has_text="Every method by P@5")


def first_cells(table):
    return table.locator("tbody tr:visible td:first-child").all_inner_texts()


def test_tables_sort_and_filter(page, reports):
    table = ranking(page, reports)
    ranked = first_cells(table)
    assert ranked[:2] == ["popular", "mr5"]
    table.get_by_label("Sort by P@5").click()
    assert first_cells(table)[:2] == ["popular", "mr5"]
    table.get_by_label("Sort by P@5").click()
    assert first_cells(table)[-2:] == ["mr5", "popular"]
    table.get_by_label("Sort by Rank").press("Enter")
    assert first_cells(table)[:2] == ranked[:2]
    table.get_by_role("searchbox").fill("MR2>")
    assert sorted(first_cells(table)) == sorted(name for name in ranked if "mr2>" in name) != []

    filtered = first_cells(table)
    page.get_by_role("link", name="Glossary", exact=True).click()
    page.go_back()
    expect(table.get_by_role("searchbox")).to_have_value("MR2>")
    expect(table.locator("tbody tr:visible")).to_have_count(len(filtered))
    table.get_by_role("searchbox").fill("nothing")
    expect(table.get_by_role("status")).to_have_text("No row matches.")


def test_a_bound_sorts_before_the_number_itself(page, reports):
    page.goto((reports / "pages" / "study-claims.html").as_uri())
    page.evaluate(OPEN_FOLDS)
    table = page.locator(".table", has_text="Every method against")
    column = table.locator("tbody td:nth-child(6)")
    column.evaluate_all(
        "cells => cells.forEach((c, n) => c.textContent = n % 2 ? '<0.001' : '0.001')"
    )
    table.get_by_label("Sort by p", exact=True).click()
    texts = column.all_inner_texts()
    assert texts == sorted(texts, reverse=True) and len(set(texts)) == 2


def test_without_script_every_row_is_there_and_no_control_is_dead(browser, reports):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        assert len(first_cells(ranking(page, reports))) == 35
        assert page.locator("button, input").count() == 0
        page.goto((reports / "pages" / "study-index.html").as_uri())
        table = page.locator(".table", has_text="MAE by number of ratings").first
        assert set(AWKWARD) <= set(table.locator("th").all_inner_texts())


def test_on_a_phone_the_header_and_the_names_stay_in_view(page, reports):
    page.set_viewport_size(PHONE)
    box = ranking(page, reports).locator(".scroll")
    box.evaluate("box => box.scrollTo(9999, 9999)")
    assert box.evaluate("box => box.scrollLeft > 0 && box.scrollTop > 0")
    frame = box.bounding_box()
    assert box.locator("th").last.bounding_box()["y"] == pytest.approx(frame["y"], abs=1)
    name = box.locator("td:first-child").last.bounding_box()
    assert name["x"] == pytest.approx(frame["x"], abs=1)


@pytest.mark.parametrize("name", ["study-index", "study-claims", "study-real", "claims"])
def test_whole_tables_print(page, reports, name):
    page.goto((reports / "pages" / f"{name}.html").as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    whole = "box => box.checkVisibility() && box.firstChild.offsetWidth <= box.clientWidth"
    whole += " && box.firstChild.offsetHeight <= box.clientHeight + 1"
    assert set(page.eval_on_selector_all(".scroll", f"boxes => boxes.map({whole})")) == {True}


def test_a_download_is_named_for_its_study(page, reports):
    with page.expect_download() as download:
        ranking(page, reports).get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "claims-ranking.csv"
