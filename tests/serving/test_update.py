"""A served model that keeps learning."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate import InputError
from tests.methods.every import LIVE
from tests.project import FIRSTRATE, shop_log
from tests.serving.store_models import STORED

HOUR, FIT = 3600, pd.Timestamp("2020-09-25").timestamp()
LOG = shop_log().rename(columns={"user": "Kunde", "item": "Ware", "timestamp": "Zeit"})
TIMES = LOG["Zeit"]
KEYS = {"given": [0, 2], "trials": 2}


class People:
    def fit(self, training):
        self.counts = training.item_counts.copy()

    def update(self, update):
        self.counts = np.pad(self.counts, (0, len(update.new_items)))
        np.add.at(self.counts, update.items, update.is_first)

    def score(self, profile):
        return self.counts + (profile.context["country"] == "FR")


def loaded(log, **keys):
    columns = {"user": "Kunde", "item": "Ware", "timestamp": "Zeit"}
    keys = {"context": "country", "liked": {"paid": [1]}} | keys
    return firstrate.load(format="events", events=log, columns=columns, **keys)


@cache
def fitted(method):
    return firstrate.fit(method, loaded(LOG[TIMES < FIT]), cores=1, **KEYS)


def lists_of(model):
    return model.recommend_many(LOG[TIMES < FIT].tail(40), 30).to_dict("list")


@pytest.mark.parametrize("method", [*LIVE, People])
@pytest.mark.filterwarnings("ignore:Skipped .* items")
def test_a_model_that_is_updated_hour_by_hour_serves_the_replays_lists(method, tmp_path):
    result = firstrate.evaluate(
        loaded(LOG), "arrivals", [method], folds=1, start="2020-09-25", predictions=True, **KEYS
    )
    firsts = LOG.drop_duplicates(["Kunde", "Ware"]).groupby("Kunde")["Zeit"].agg(list)
    lists = [
        (firsts[user][max(size - 1, 0)], user, size, rows)
        for (user, size), rows in result.predictions.groupby(["user", "size"])
    ]
    model, hour = fitted(method), FIT
    for moment, user, size, studied in sorted(lists, key=lambda one: one[:3]):
        while hour + HOUR <= moment:
            hour += HOUR
            active = LOG["Kunde"][(hour - HOUR <= TIMES) & (hour > TIMES)]
            model = model.update(LOG[LOG["Kunde"].isin(active) & (hour > TIMES)])
            if hour % (10 * HOUR) == 0:
                model.save(tmp_path / "shop.model")
                model = firstrate.load_model(tmp_path / "shop.model", trust=method is People)
        rows = LOG[(LOG["Kunde"] == user) & (moment >= TIMES)]
        served = model.recommend(
            rows if size else None, 100, context={"country": rows["country"].iloc[0]}
        )
        scores = served.set_index("item")["score"]
        # Equal scores may stand in another order, so items are compared through their scores.
        for found in (scores[: len(studied)], scores[studied["item"]]):
            np.testing.assert_allclose(found, studied["prediction"], rtol=1e-4, atol=1e-5)
    assert len(lists) > 50 and len(model.catalogue.items) > len(fitted(method).catalogue.items)


@pytest.mark.parametrize("method", [*LIVE, People])
def test_the_same_log_twice_changes_nothing_and_the_old_model_stays(method):
    old = fitted(method)
    before, new = lists_of(old), old.update(LOG)
    assert new.update(LOG) is new and new.now == TIMES.max()
    assert lists_of(old) == before != lists_of(new)
    assert lists_of(old.update(LOG[TIMES < FIT + 30 * HOUR]).update(LOG)) == lists_of(new)


def test_lists_on_another_thread_come_from_one_state():
    model, expected = fitted("rules"), lists_of(fitted("rules"))
    with ThreadPoolExecutor(1) as pool:
        updates = [pool.submit(model.update, LOG) for _ in range(10)]
        while not updates[-1].done():
            assert lists_of(model) == expected


def test_new_items_come_with_their_titles_and_can_be_answered():
    model = fitted("trending").update(LOG)
    [newest, *_] = set(model.catalogue.items) - set(fitted("trending").catalogue.items)
    assert model.recommend(only=[newest])["title"].item().endswith(f"thing {newest}")
    assert len(model.questions([newest], 3)) == 3
    assert model.about["last_event"] == f"{pd.Timestamp(TIMES.max(), unit='s').isoformat()}Z"
    assert "Updated 2" in repr(model) and "Updated" not in repr(fitted("trending"))


@pytest.mark.parametrize("stray", [1_700_000_000, 4_100_000_000])
@pytest.mark.parametrize("hours", [0, 40])
def test_a_row_dated_in_the_future_cannot_stop_the_clock(hours, stray):
    model, new = fitted("trending"), LOG[FIT + hours * HOUR > TIMES]
    with pytest.warns(UserWarning, match="1 rows that are dated in the future"):
        log = pd.concat([new, LOG[:1].assign(Zeit=stray)])
        model = model.update(log).update(log)
    assert lists_of(model.update(LOG)) == lists_of(fitted("trending").update(LOG))


def test_a_live_log_in_local_time_is_not_the_future_but_one_stray_row_is():
    def at(hours):
        return LOG[TIMES >= FIT][:50].assign(Zeit=int(time.time()) + hours * HOUR - np.arange(50))

    model = fitted("popular").update(at(-1))
    assert model.update(at(9)).now > time.time()
    with pytest.warns(UserWarning, match="future"):
        assert model.update(pd.concat([at(0), at(9)[:1]])).now <= time.time()


def test_an_hour_without_rows_or_without_a_like_is_no_error():
    model, later = fitted("most_liked"), LOG[TIMES >= FIT]
    assert model.update(LOG[:0]) is model
    assert model.update(later[later["paid"] == 0]).now > model.now


def test_a_days_dates_are_read_in_the_order_that_the_data_set_settled():
    def spelled(log):
        return log.assign(Zeit=pd.to_datetime(log["Zeit"], unit="s").dt.strftime("%d/%m/%Y %H:%M"))

    model = firstrate.fit("popular", loaded(spelled(LOG)), ask=[])
    october = pd.Timestamp("2020-10-02").timestamp()
    assert model.update(spelled(LOG[:3].assign(Zeit=october))).now == october


def test_context_from_a_file_of_users():
    users = LOG[["Kunde", "country"]].drop_duplicates()
    log = LOG.drop(columns="country")
    model = firstrate.fit("segment", loaded(log[TIMES < FIT], users=users), cores=1, **KEYS)
    assert lists_of(model.update(log, users)) == lists_of(fitted("segment").update(LOG))
    with pytest.warns(UserWarning, match="file of users"):
        model.update(log)


def test_a_year_of_updates_does_not_grow_a_file(tmp_path):
    span = TIMES.max() - TIMES.min() + 1
    for method in ("rules", "newcomer", "segment"):
        model, sizes = fitted(method), []
        for fortnight in range(1, 27):
            model = model.update(LOG.assign(Zeit=TIMES + fortnight * span))
            if fortnight % 13 == 0:
                model.save(tmp_path / "shop.model")
                sizes.append((tmp_path / "shop.model").stat().st_size)
        assert sizes[1] < 1.02 * sizes[0]


@pytest.mark.parametrize(
    ("model", "log", "words"),
    [
        (lambda: fitted("ease"), LOG, r"ease cannot learn.*firstrate\.fit"),
        (lambda: fitted("rules"), shop_log(), "no user column 'Kunde'"),
        (lambda: fitted("rules"), LOG.drop(columns="country"), "no column 'country'"),
        (lambda: fitted("rules"), LOG.assign(Zeit="soon"), "'soon' is not clear"),
        (
            lambda: firstrate.load_model(STORED / "version-1/newcomer.model"),
            LOG,
            "earlier release",
        ),
    ],
)
def test_what_cannot_be_learned_is_named(model, log, words):
    with pytest.raises(InputError, match=words):
        model().update(log)


def test_two_commands_at_once_lose_nothing_and_a_wrong_log_changes_nothing(tmp_path):
    def command(log):
        words = [*FIRSTRATE, "update", log, "--model", "shop.model"]
        return subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True)

    file, noon = tmp_path / "shop.model", FIT + 36 * HOUR
    fitted("popular").save(file)
    content = file.read_bytes()
    shop_log().to_csv(tmp_path / "other.csv", index=False)
    assert "no user column" in command("other.csv").communicate()[1]
    assert file.read_bytes() == content

    first, second = LOG[(TIMES >= FIT) & (noon > TIMES)], LOG[noon <= TIMES]
    first.to_csv(tmp_path / "first.csv", index=False)
    second.to_csv(tmp_path / "second.csv", index=False)
    running = [command("second.csv"), command("first.csv")]
    assert [process.communicate()[1] for process in running] == ["", ""]
    assert lists_of(firstrate.load_model(file)) == lists_of(
        fitted("popular").update(first).update(second)
    )
    assert not list(tmp_path.glob(".*waiting*"))
