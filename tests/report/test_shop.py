"""A shop's run: the report says what to do, and its commands do that."""

import shlex

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.errors import InputError
from tests.project import FIRSTRATE, Project, made_up_tables
from tests.report.test_pages import text_of

STUDY = {"given": [0, 2, 20], "folds": 2, "trials": 2, "arrival_share": 0.5, "incumbent": "today"}
TODAY = {"class": "fixed_list", "params": {"items": [1, 2]}}


def orders():
    log = made_up_tables()[0].drop(columns="rating")
    number = log["user"].str[1:].astype(int)
    log["country"] = np.where(number > 56, "Tuvalu", np.where(number % 2, "Peru", "Chad"))
    log["title"] = "Thing " + log["item"].astype(str)
    log.loc[log.index[::50], "user"] = None
    return log


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The config lies in a folder of its own, and a shell would split the names."""
    project = Project(tmp_path_factory.mktemp("shop"))
    orders().to_csv(project.folder / "all orders.csv", index=False)
    log = {"format": "events", "events": "all orders.csv", "context": ["country"]}
    log["keep"] = {"country": ["Peru", "Chad", "Tuvalu"]}
    study = {"protocol": "arrivals", "dataset": "shop", "methods": ["today", "trending"]}
    project.config = {"datasets": {"shop": log}, "methods": {"today": TODAY}}
    project.set("studies.real", study | STUDY | {"shards": 2})
    (project.folder / "my site").mkdir()
    for name in ("config.yaml", "all orders.csv"):
        (project.folder / name).rename(project.folder / "my site" / name)
    project.said = project.run("my site/config.yaml", "--cores", "1")
    return project


def test_the_commands_ship_what_the_instruction_names(shop):
    answer = (shop.folder / "reports/answer.txt").read_text(encoding="utf-8")
    assert answer.startswith("Use `trending` for new users") and answer.strip() in shop.said
    commands = [line.strip() for line in answer.splitlines() if "  firstrate " in line]
    assert [command.split()[1] for command in commands] == ["fit", "update"]
    for command in commands:
        assert command in text_of(shop.folder / "reports/index.html")
        shop.run(*shlex.split(command)[1:], command=FIRSTRATE)
    assert firstrate.load_model(shop.folder / "real.model").method == "trending"


def test_the_answer_says_who_it_speaks_for(shop):
    results = firstrate.load_results(shop.folder / "results/real")
    fits = results.fits.query("method == 'trending'")
    scored, stale = fits.groupby("size").size(), fits.groupby("user")["never_updated"].mean().mean()
    assert scored[20] < scored[2]
    for text in (shop.said.replace("`", ""), text_of(shop.folder / "reports/index.html")):
        assert "Of all 60 arrivals, the latest 30" in text
        assert f"{scored[2]} at N = 2 (100.0%) and {scored[20]} at N = 20" in text
        assert f"{orders()['user'].isna().sum()} rows (2.1%) had no user" in text
        assert "updated every 1h" in text and f"would be {stale:.3f} in place of" in text
    left_out = pd.read_csv(shop.folder / "reports/studies/real/tables/left-out.csv", index_col=0)
    assert left_out.loc[20, "Too few items"] == (results.users["ratings"] < 20).sum() > 0


def test_segments_are_scored_and_a_rare_one_is_named_nowhere(shop):
    results = firstrate.load_results(shop.folder / "results/real")
    means = results.scores.query("metric == 'p@5' and method == 'trending'").groupby("user")[
        "value"
    ]
    expected = means.mean().groupby(results.users.set_index("user")["context.country"]).mean()
    found = pd.read_csv(shop.folder / "reports/studies/real/tables/by-segments-1.csv", index_col=0)
    assert found.loc["trending"].to_dict() == pytest.approx(
        expected.rename({"Tuvalu": "all the others"}).to_dict()
    )
    files = [file for file in (shop.folder / "reports").rglob("*") if file.is_file()]
    assert not [file for file in files if b"Tuvalu" in file.read_bytes()]


def test_sample_lists_are_shown_by_title_and_are_those_of_evaluate(shop):
    data = firstrate.load(format="events", events=orders(), context=["country"])
    methods = {"today": TODAY, "trending": "trending"}
    ours = firstrate.evaluate(data, "arrivals", methods, cores=1, **STUDY)
    theirs = firstrate.load_results(shop.folder / "results/real")
    pd.testing.assert_frame_equal(ours.samples, theirs.samples)
    pd.testing.assert_frame_equal(ours.tuning, theirs.tuning)
    visitor = ours.samples.query("profile == 0").groupby("method")["title"].agg(list)
    assert visitor["today"] == ["Thing 1", "Thing 2"]
    assert (
        f"as of {ours.periods['start'].iloc[-1][:10]}: {'; '.join(visitor['trending'])}"
        in shop.said
    )
    assert " ".join(visitor["trending"]) in text_of(shop.folder / "reports/index.html")


def test_arrivals_in_the_logs_first_days_may_be_existing_users():
    log = orders()
    is_return = log.groupby("user")["timestamp"].rank() > 2
    log.loc[is_return, "timestamp"] += np.arange(is_return.sum()) * 86_400
    data = firstrate.load(format="events", events=log)
    with pytest.warns(UserWarning, match="100% of the replayed .* existing users. Set `start`"):
        firstrate.evaluate(data, "arrivals", ["popular"], cores=1)


def test_the_incumbent_must_be_one_of_the_methods():
    data = firstrate.load(format="events", events=orders())
    with pytest.raises(InputError, match="the incumbent 'poplar' is not among its methods"):
        firstrate.evaluate(data, "arrivals", ["popular"], incumbent="poplar")
