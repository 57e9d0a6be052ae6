"""One `recommend` call, an hour's update and the file's size, for each method, on generated news.

    python -m benchmarks.live_serving [--events N] [--items N] [--trials N] [--methods NAME ...]

A call has 1 to 5 of the last hour's items. `only` is half of the catalogue, the same at each call.
With `--calls-only` it also runs on release 0.2.0, for the methods which that has.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pyarrow.compute as pc

import firstrate
from benchmarks import news_log

LIVE = ["popular", "trending", "segment", "rules", "session_knn", "newcomer"]


def milliseconds(call, arguments):
    """The median and the 90th percentile."""
    call(arguments[0])
    times = []
    for argument in arguments:
        start = perf_counter()
        call(argument)
        times.append(perf_counter() - start)
    return (1000 * np.percentile(times, [50, 90])).round(2).tolist()


def measure(name, data, hour, people, options):
    start = perf_counter()
    model = firstrate.fit(name, data, trials=options.trials)
    found = {"fit, s": round(perf_counter() - start, 1)}
    with TemporaryDirectory() as folder:
        model.save(file := Path(folder, "news.model"))
        found["MB"] = round(file.stat().st_size / 1e6, 1)
    if options.calls_only:
        return found | {"call": milliseconds(model.recommend, people)}
    found["call"] = milliseconds(
        lambda items: model.recommend(items, context={"region": 3}), people
    )
    for kind in (tuple, list):
        stock = kind(data.items[::2])
        found[f"only, a {kind.__name__}"] = milliseconds(
            lambda items, stock=stock: model.recommend(items, context={"region": 3}, only=stock),
            people,
        )
    if model.recommender.is_live:
        found["update, ms"] = milliseconds(model.update, [hour] * 3)[0]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--items", type=int, default=30_000)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--methods", nargs="+", default=LIVE)
    parser.add_argument("--calls-only", action="store_true")
    options = parser.parse_args()
    log, random = news_log.table(options.events, options.items, 2027), np.random.default_rng(0)
    last_hour = pc.max(log["timestamp"]).as_py() - 3600
    past = log.slice(0, pc.less(log["timestamp"], last_hour).combine_chunks().true_count)
    rest = log.slice(len(past))
    hour = log.filter(pc.is_in(log["user"], rest["user"].unique()))
    recent = past["item"][-len(rest) :].to_numpy()
    people = [random.choice(recent, random.integers(1, 6)).tolist() for _ in range(1000)]
    people = [list(map(str, dict.fromkeys(items))) for items in people]
    context = {} if options.calls_only else {"context": "region"}
    data = firstrate.load(format="events", events=past, **context)
    del log, past
    print(f"{data}; the hour has {len(rest):,} new rows among {len(hour):,}", flush=True)
    for name in options.methods:
        print(name, measure(name, data, hour, people, options), flush=True)


if __name__ == "__main__":
    main()
