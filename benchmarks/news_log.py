"""A news site's clicks, generated at any size. Items live for two days."""

import numpy as np
import pyarrow as pa

START, DAY, DAYS = 1_640_995_200, 86_400, 60
LIFE, EVENTS_A_USER, TOPICS, REGIONS = 2 / DAYS, 25, 10, 20
PART = 2_000_000


def parts(events, items, seed=0):
    """Tables in time order. Users arrive all along, prefer one topic, and a few come back."""
    rng = np.random.default_rng(seed)
    users, per_topic = max(events // EVENTS_A_USER, 10), items // TOPICS
    appeal = np.cumsum(rng.lognormal(0, 1.5, TOPICS * per_topic))
    activity = np.cumsum(rng.lognormal(0, 1, users))
    regions = rng.integers(REGIONS, size=users)
    tastes = np.where(rng.random(users) < 0.5, regions % TOPICS, rng.integers(TOPICS, size=users))
    count = -(-events // PART)
    for part in range(count):
        size = events * (part + 1) // count - events * part // count
        now = (part + np.sort(rng.random(size))) / count
        arrival = (now - rng.exponential(0.05, size) * rng.random(size) ** 6).clip(0)
        user = np.searchsorted(activity, arrival * activity[-1])
        topic = np.where(rng.random(size) < 0.6, tastes[user], rng.integers(TOPICS, size=size))
        # Each topic's items appear one after another, and the newer ones get more of the clicks.
        oldest, newest = (
            appeal[topic * per_topic + (share / (1 + LIFE) * (per_topic - 1)).astype(int)]
            for share in (now, now + LIFE)
        )
        item = np.searchsorted(appeal, newest - (newest - oldest) * rng.random(size) ** 2)
        times = (START + now * DAYS * DAY).astype(np.int64)
        yield pa.table({"user": user, "item": item, "timestamp": times, "region": regions[user]})


def table(events, items, seed=0):
    return pa.concat_tables(parts(events, items, seed))
