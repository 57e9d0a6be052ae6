import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.made_up_results import AWKWARD

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}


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
    requests, links, anchors = [], set(), set()
    page.on("request", lambda request: requests.append(request.url))
    pending, visited = {reports / "index.html"}, set()
    while pending:
        visited.add(current := pending.pop())
        page.goto(current.as_uri())
        links.update(page.eval_on_selector_all("a", "links => links.map(a => a.href)"))
        ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
        anchors.update((current, name) for name in ["", *ids])
        assert page.evaluate("[...document.images].every(i => i.complete && i.naturalWidth > 0)")
        assert page.locator("script").count() == 0
        for size in (PHONE, LAPTOP):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], current
        pending |= {local(link) for link in links if local(link).suffix == ".html"} - visited

    files = {path for path in reports.rglob("*.*") if path.is_file()}
    manifests = {
        path
        for path in files
        if path.name in ("tables.json", "figures.json", "card.json", "answer.txt")
    }
    assert {local(link) for link in links} == files - manifests
    assert {(local(link), urlsplit(link).fragment) for link in links if "#" in link} <= anchors
    assert {local(request) for request in requests} <= files


def test_the_first_screen_holds_every_answer(page, reports):
    page.goto((reports / "index.html").as_uri())
    content, ranking = page.locator("table.advice").all()
    for answer in (content, ranking):
        box = answer.bounding_box()
        assert box["y"] + box["height"] <= LAPTOP["height"]
    first_row = content.locator("tbody tr").first.inner_text()
    assert all(word in first_row for word in ("bayes_prior†", "private: ", "clear"))
    assert "popular" in ranking.inner_text()


def test_names_are_text_and_long_tables_open_on_demand(page, reports):
    page.goto((reports / "pages" / "study-index.html").as_uri())
    table = page.locator(".table", has_text="MAE by number of ratings").first
    assert set(AWKWARD) <= set(table.locator("th").all_inner_texts())
    assert table.locator("tbody tr:visible").count() == 12
    table.get_by_text("All 45 rows").click()
    assert table.locator("tbody tr:visible").count() == 45
