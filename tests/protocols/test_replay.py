"""The live replay against its definition, written out plainly, and that no list sees the future."""

from collections import Counter
from math import inf

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import firstrate
from firstrate import InputError
from firstrate.experiment.arguments import study_of
from firstrate.experiment.execution.performing import perform
from tests.methods.every import LIVE, entries
from tests.project import shop_log

HOUR, START = 3600, 1_600_002_000
SECONDS = {"1h": HOUR, "3h": 3 * HOUR, "never": inf, None: inf}
ROWS = st.lists(
    st.tuples(
        st.integers(0, 11), st.sampled_from("abcdef"), st.integers(0, 9), st.sampled_from([1, 5, 5])
    ),
    min_size=25,
    max_size=60,
    unique_by=lambda row: row[:3],
)


def standing(rows, before):
    """Each pair's first time, its last rating, and since when it has been liked."""
    pairs = {}
    for user, item, time, rating in sorted(rows, key=lambda row: row[2]):
        if time < before:
            first, old, since = pairs.get((user, item), (time, 0, time))
            pairs[user, item] = first, rating, since if old == 5 else time
    return pairs


def plain_scores(method, rows, before, least):
    pairs = standing(rows, before)
    people = Counter(item for _, item in pairs)
    scores = {item: 0.0 for item, count in people.items() if count >= least}
    for (_, item), (first, rating, _) in pairs.items():
        if item in scores:
            fading = 0.5 ** ((before - first) / (6 * HOUR))
            weights = {"popular": 1, "most_liked": rating == 5, "trending": fading * (rating == 5)}
            scores[item] += weights[method]
    return scores


def plain_lists(rows, sizes, folds, test, horizon):
    """For each scored user and size: the period, its start, the moment, hidden and relevant."""
    pairs = standing(rows, inf)
    firsts = {user: sorted(p[0] for (u, _), p in pairs.items() if u == user) for user, _ in pairs}
    arrived = sorted(times[0] for times in firsts.values())
    count = round(0.5 * len(arrived))
    starts = [arrived[len(arrived) - count + fold * count // folds] for fold in range(folds)]
    found = {}
    for user, times in firsts.items():
        for size in sizes:
            if times[0] < starts[0] or len(times) < (max(sizes) + 1 if test == "fixed" else size):
                continue
            moment, last = times[max(size - 1, 0)], max(sizes) if test == "fixed" else size
            own = {item: pair for (u, item), pair in pairs.items() if u == user}
            hidden = {item for item, pair in own.items() if last and pair[0] <= times[last - 1]}
            likes = {
                item: since for item, (_, r, since) in own.items() if r == 5 and item not in hidden
            }
            likes = {item: time for item, time in likes.items() if time <= moment + horizon}
            if test == "next":
                likes = {item: time for item, time in likes.items() if time == min(likes.values())}
            if likes:
                fold = sum(start <= moment for start in starts) - 1
                found[user, size] = fold, starts[fold], moment, hidden, set(likes)
    return found


@settings(max_examples=60)
@given(
    ROWS,
    st.sampled_from(["1h", "3h", "never"]),
    st.sampled_from(["later", "next", "fixed"]),
    st.sampled_from([None, "3h"]),
    st.integers(1, 2),
    st.integers(1, 2),
)
def test_the_replay_equals_its_definition(rows, refresh, test, horizon, folds, least):
    rows = [(f"u{u}", item, START + 1800 * (2 * u + step), r) for u, item, step, r in rows]
    frame = pd.DataFrame(rows, columns=["user", "item", "timestamp", "rating"])
    data = firstrate.load(format="table", ratings=frame, scale=(1, 5, 1), min_item_ratings=least)
    methods = {name: name for name in ("popular", "most_liked")}
    methods["trending"] = {"class": "trending", "params": {"half_life": 0.25}}

    def note(listed, liked):
        return sum(2 ** "abcdef".index(item) for item in liked)

    keys = {
        "refresh": refresh,
        "test": test,
        "horizon": horizon,
        "folds": folds,
        "given": [0, 1, 3],
    }
    try:
        result = firstrate.evaluate(
            data, "arrivals", methods, arrival_share=0.5, predictions=True, metrics=[note], **keys
        )
    except InputError:
        assume(False)
    expected = plain_lists(rows, [0, 1, 3], folds, test, SECONDS[horizon])
    cells = result.scores.query("metric == 'note' and method == 'popular'")
    assert {(c.user, c.size): (c.fold, c.value) for c in cells.itertuples()} == {
        key: (fold, note(None, liked)) for key, (fold, *_, liked) in expected.items()
    }
    lists = dict(list(result.predictions.groupby(["method", "user", "size"])))
    for (user, size), (_, start, moment, hidden, _) in expected.items():
        known_until = (
            start if refresh == "never" else max(start, moment - moment % SECONDS[refresh])
        )
        for method in methods:
            scores = plain_scores(method, rows, known_until, least)
            wanted = pd.Series(
                {item: s for item, s in scores.items() if item not in hidden}, dtype=float
            )
            listed = lists.get((method, user, size), pd.DataFrame(columns=["item", "prediction"]))
            found = listed.set_index("item")["prediction"].astype(float)
            assert found.is_monotonic_decreasing
            if method == "trending" and wanted.any():  # Only the unit differs.
                found, wanted = found / found.max(), wanted / wanted.max()
            assert found.to_dict() == pytest.approx(wanted.to_dict(), abs=1e-9)


class Recorder:
    """Scores the items by everything that it has ever been told."""

    def fit(self, training):
        self.total, self.width = float(training.matrix.sum()), len(training.items)

    def update(self, update):
        told = update.items.sum() + update.times.sum() % 97
        self.total, self.width = self.total + told, update.width

    def score(self, profile):
        seen = sum(profile.times) % 89 + len(profile.context["country"] or "")
        return np.sin(np.arange(self.width) * (self.total + seen + profile.moment % 83))


def replayed(log, methods, **keys):
    data = firstrate.load(format="events", events=log, context="country", liked={"paid": [1]})
    keys = {"folds": 1, "start": "2020-09-22", "given": [0, 2], "trials": 2} | keys
    return firstrate.evaluate(data, "arrivals", methods, predictions=True, **keys)


def test_nothing_at_or_after_a_lists_moment_changes_it():
    log, random = shop_log(), np.random.default_rng(1)
    firsts = log.drop_duplicates(["user", "item"]).groupby("user")["timestamp"]
    moments = {0: firsts.min(), 2: firsts.nth(1).set_axis(log.loc[firsts.nth(1).index, "user"])}
    cut = np.quantile(moments[0], 0.85)
    later = log["timestamp"] > cut
    changed = log.assign(country=log["country"].where(~later, "Mars"))
    changed.loc[later & (random.random(len(log)) < 0.4), ["item", "title"]] = ["unheard", "Of"]
    passers = log.iloc[:30].assign(user=[f"passer {n}" for n in range(30)], timestamp=cut)
    methods = entries([*LIVE, "random", "fixed_list"]) | {"own": Recorder}
    methods["fixed_list"] = {"class": "fixed_list", "params": {"items": ["5", "40", "22"]}}

    def early_lists(frame):
        rows = replayed(frame, methods).predictions.set_index(["method", "user", "size", "rank"])
        is_early = [moments[size].get(user, inf) <= cut for _, user, size, _ in rows.index]
        return rows[is_early]

    before, after = early_lists(log), early_lists(pd.concat([changed, passers]))
    both = before.index.droplevel("rank").isin(after.index.droplevel("rank"))
    assert both.mean() > 0.9 and len(before) > 5000
    pd.testing.assert_frame_equal(before[both], after.loc[before.index[both]], check_exact=True)


def test_shards_change_no_number():
    data = firstrate.load(format="events", events=shop_log(), context="country")
    study = study_of({"data": data}, "arrivals", LIVE, {"folds": 1, "trials": 0})

    def done(step, **more):
        if step.rule == "data":
            return data
        inputs = {name: done(before) for name, before in step.after.items()}
        return perform(
            step.work, step.settings | more.pop("settings", {}), inputs, step.methods, **more
        )

    for step in study.steps("", 0):

        def cells(shards, step=step):
            parts = [
                done(step, settings={"keep": True}, sizes=[0, 2, 5], shard=shard + 1, shards=shards)
                for shard in range(shards)
            ]
            rows = pd.concat(parts).sort_values(["user", "size"], ignore_index=True)
            return rows[["user", "size", "item", "prediction", "p@5"]].explode(
                ["item", "prediction"]
            )

        pd.testing.assert_frame_equal(cells(1), cells(3), check_exact=True)


def test_freshness_and_context_pay_where_fashions_change():
    methods = ["trending", "segment"]
    table = replayed(shop_log(), methods, sweep={"refresh": ["1h", "never"]}, trials=6).table()[0]
    assert table["refresh=1h", "trending"] > 1.3 * table["refresh=never", "trending"]
    assert table["refresh=1h", "segment"] > 1.05 * table["refresh=1h", "trending"]
