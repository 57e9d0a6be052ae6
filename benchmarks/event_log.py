"""Generate a shop's event log of any size, and time how it is prepared.

    python benchmarks/event_log.py 10_000_000 FOLDER [--form csv] [--prepare]

Users arrive over two years and stay for a while. Items are launched over that time, fade, and
belong to one of 50 departments, of which each user prefers one. Some events repeat
the user's item before, and a tenth are purchases. The parts are in time order. Read them with
`{format: events, events: FOLDER, liked: {event: [purchase]}}`, or without `liked`.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

START, DAY, DAYS = 1_640_995_200, 86_400, 730
EVENTS_A_USER, DEPARTMENTS, ITEMS = 25, 50, 20_000


def generate(count, folder, form="parquet", part_size=1_000_000, items=ITEMS, seed=0):
    rng = np.random.default_rng(seed)
    users, parts = max(count // EVENTS_A_USER, 10), max(-(-count // part_size), 1)
    appeal = rng.lognormal(0, 1.5, (DEPARTMENTS, items // DEPARTMENTS))
    launch = rng.uniform(-0.5, 1, appeal.shape)
    # Users are numbered by arrival, and each owns a stretch of the axis as long as they are active.
    activity = np.cumsum(rng.lognormal(0, 1, users))
    taste = rng.integers(DEPARTMENTS, size=users)
    folder.mkdir(parents=True, exist_ok=True)
    for part in range(parts):
        size = count * (part + 1) // parts - count * part // parts
        now = (part + np.sort(rng.random(size))) / parts
        arrival = (now - rng.exponential(0.03, size) * rng.random(size) ** 2).clip(0)
        user = np.searchsorted(activity, arrival * activity[-1])
        department = np.where(
            rng.random(size) < 0.7, taste[user], rng.integers(DEPARTMENTS, size=size)
        )
        item = np.concatenate(
            [
                _items(appeal, launch, now[rows].mean(), department[rows], rng)
                for rows in np.array_split(np.arange(size), min(size, -(-50 // parts)))
            ]
        )
        by_user = np.argsort(user, kind="stable")
        again = np.flatnonzero((np.diff(user[by_user]) == 0) & (rng.random(size - 1) < 0.3))
        item[by_user[again + 1]] = item[by_user[again]]
        table = pa.table(
            {
                "user": user,
                "item": item,
                "event": pa.array(["view", "purchase"]).take((rng.random(size) < 0.1).astype("i1")),
                "timestamp": (START + now * DAYS * DAY).astype("datetime64[s]"),
            }
        )
        path = folder / f"part-{part:04}.{form}"
        if form == "csv":
            pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
        else:
            pq.write_table(table, path)


def _items(appeal, launch, now, department, rng):
    """An item of each given department, by its popularity at this time."""
    weights = np.cumsum(appeal * np.exp((launch - now) * 4) * (launch <= now) + 1e-12, axis=1)
    edges = weights / weights[:, -1:] + np.arange(DEPARTMENTS)[:, None]
    return np.searchsorted(edges.ravel(), department + rng.random(len(department)))


def _prepare(folder):
    from firstrate.config.datasets import Dataset
    from firstrate.datasets.prepare import prepare
    from firstrate.datasets.store import Prepared

    dataset = Dataset(format="events", events=folder, liked={"event": ["purchase"]})
    with TemporaryDirectory() as scratch:
        start = time.process_time()
        prepare(dataset, Path(), None, 0, Path(scratch, "prepared"))
        seconds, card = time.process_time() - start, Prepared(Path(scratch, "prepared")).card
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{card['rows_read']:,} events, {card['whole']}: {seconds:.1f} CPU s, {peak:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", type=int, help="how many events; 0 keeps the folder as it is")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--form", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--items", type=int, default=ITEMS)
    parser.add_argument("--prepare", action="store_true", help="also time `prepare` on the log")
    options = parser.parse_args()
    if options.count:
        if any(options.folder.glob("*")):
            sys.exit(f"{options.folder} is not empty.")
        generate(options.count, options.folder, options.form, items=options.items)
    if options.prepare and options.count:  # In a new process, so that the peak memory is its own.
        subprocess.run([sys.executable, __file__, "0", options.folder, "--prepare"], check=True)
    elif options.prepare:
        _prepare(options.folder)
