"""How the replay's time grows with updates, events and items, on generated news.

    python -m benchmarks.replay updates|items [--events N] [--methods NAME ...]
    python -m benchmarks.replay events FOLDER [--events N] [--users N]

`events` writes a log and a config into the new FOLDER, runs the workflow there, and gives its
time and its largest job.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import pandas as pd
import pyarrow.parquet as pq
import yaml

import firstrate
from benchmarks import news_log

LIVE = ["popular", "trending", "segment", "rules", "session_knn", "newcomer"]
SEED = 2027


def news(events, items):
    return firstrate.load(
        format="events", events=news_log.table(events, items, SEED), context="region"
    )


def timed_study(data, methods, **keys):
    start = perf_counter()
    result = firstrate.evaluate(data, "arrivals", methods, seed=SEED, **keys)
    return perf_counter() - start, result


def updates(options):
    data = news(options.events, 30_000)
    timed_study(news(20_000, 300), options.methods, trials=1, folds=1)  # To compile.
    totals = {"1h": 0, "never": 0}
    for method in options.methods:
        seconds = {key: timed_study(data, [method], refresh=key, users=2000)[0] for key in totals}
        totals = {key: totals[key] + seconds[key] for key in totals}
        print(f"{method}: {seconds['1h']:.1f} s hourly, {seconds['never']:.1f} s never", flush=True)
    hourly, never = totals.values()
    print(f"All: {hourly:.0f} s hourly, {never:.0f} s never, {hourly / never:.2f}x")


def items(options):
    times = {}
    for count in (30_000, 300_000):
        data = news(options.events, count)
        _, result = timed_study(data, options.methods, trials=0, folds=1, users=10_000, cores=1)
        times[len(data.items)] = 1000 * result.fits.groupby("method")["seconds"].mean()
    table = pd.DataFrame(times)
    print(
        f"Milliseconds a list:\n{table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0]).round(4)}"
    )


def events(options):
    (options.folder / "log").mkdir(parents=True)
    for number, part in enumerate(news_log.parts(options.events, 30_000, SEED)):
        pq.write_table(part, options.folder / "log" / f"{number:03}.parquet")
    study = {"protocol": "arrivals", "dataset": "news", "methods": ["popular", "trending"]}
    config = {
        "datasets": {"news": {"format": "events", "events": "log"}},
        "studies": {"live": study | {"trials": 5, "users": options.users}},
    }
    (options.folder / "config.yaml").write_text(yaml.safe_dump(config))
    start = perf_counter()
    command = [Path(sys.executable).with_name("firstrate"), "run"]
    subprocess.run(command, cwd=options.folder, check=True)
    print(f"{options.events:,} events: {perf_counter() - start:.0f} s")
    logs = options.folder / "logs"
    jobs = pd.concat(
        pd.read_csv(file, sep="\t").assign(rule=file.relative_to(logs).parts[0])
        for file in logs.rglob("*.tsv")
    )
    print(jobs.groupby("rule").agg(seconds=("s", "sum"), megabytes=("max_rss", "max")).round())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["updates", "items", "events"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument(
        "--users", type=lambda text: text if text == "all" else int(text), default="all"
    )
    parser.add_argument("--methods", nargs="+", default=LIVE)
    options = parser.parse_args()
    {"updates": updates, "items": items, "events": events}[options.what](options)
