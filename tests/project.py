"""A small made-up experiment in a folder, and ways to run it."""

import os
import re
import signal
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import firstrate
from firstrate.experiment import bundle
from firstrate.experiment.configs import load_experiment
from firstrate.experiment.planning.plan import Plan

FIRSTRATE = [str(Path(sys.executable).with_name("firstrate"))]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(bundle.SNAKEFILE)]
SCORES = ["results/taste/scores.parquet", "results/lists/scores.parquet"]
CONFIG = {
    "datasets": {
        "mine": {
            "format": "table",
            "ratings": "ratings.csv",
            "items": "items.csv",
            "scale": {"min": 1, "max": 5, "step": 1},
        }
    },
    "studies": {
        "taste": {
            "protocol": "content",
            "dataset": "mine",
            "users": 6,
            "items_per_user": 12,
            "folds": 2,
            "sizes": [1, 4],
            "methods": ["algo2", "shrunk"],
        },
        "lists": {
            "protocol": "given_n",
            "dataset": "mine",
            "users": 10,
            "given": [2, 4],
            "methods": ["knn", "mr2>ig2", "popular"],
        },
    },
}


def made_up_tables(users=60, items=40):
    rng = np.random.default_rng(0)
    flags = rng.random((items, 6)) < 0.5
    flags[np.arange(items), np.arange(items) % 6] = True
    liking = 3.4 + rng.normal(0, 0.6, (users, 6)) @ (flags - 0.5).T
    user, item = np.nonzero(rng.random((users, items)) < 0.5)
    stars = np.clip(np.round(liking[user, item] + rng.normal(0, 0.5, len(user))), 1, 5)
    ratings = pd.DataFrame({"user": [f"u{u}" for u in user], "item": item, "rating": stars})
    # Users come a day apart, and each stays for some days.
    ratings["timestamp"] = 1_600_000_000 + 86_400 * user + rng.integers(0, 500_000, len(user))
    catalogue = pd.DataFrame(flags.astype(int), columns=list("abcdef"))
    return ratings, catalogue.assign(item=range(items), title=[f"Film {i}" for i in range(items)])


def made_up_data(ratings=None, **keys):
    made_up, items = made_up_tables()
    ratings = made_up if ratings is None else ratings
    return firstrate.load(format="table", ratings=ratings, items=items, scale=(1, 5, 1), **keys)


def shop_log(users=300):
    """Two weeks of a shop whose fashions move on, and in which each country has its own items.

    Some events are in one basket, some repeat, and some are paid for.
    """
    rng, rows = np.random.default_rng(0), []
    for user in range(users):
        country, time = user % 2, 1_600_000_000 + 4000 * user
        for _ in range(rng.integers(1, 9)):
            item = 2 * (user // 12 + int(rng.geometric(0.3))) + (
                country if rng.random() < 0.9 else 1 - country
            )
            title = f"{['Red', 'Blue'][item % 2]} thing {item}"
            rows.append(
                [
                    f"u{user:03}",
                    str(item),
                    time,
                    ["DE", "FR"][country],
                    int(rng.random() < 0.8),
                    title,
                ]
            )
            time += int(rng.choice([0, 60, 5000, 40_000], p=[0.2, 0.5, 0.2, 0.1]))
    log = pd.DataFrame(rows, columns=["user", "item", "timestamp", "country", "paid", "title"])
    return log.sort_values("timestamp", kind="stable", ignore_index=True)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.config = deepcopy(CONFIG)
        if not (folder / "ratings.csv").exists():
            folder.mkdir(parents=True, exist_ok=True)
            for name, table in zip(("ratings", "items"), made_up_tables(), strict=True):
                table.to_csv(folder / f"{name}.csv", index=False)
        self.save()

    def set(self, key, value):
        *sections, leaf = key.split(".")
        place = self.config
        for section in sections:
            place = place.setdefault(section, {})
        place[leaf] = value
        return self.save()

    def save(self):
        text = yaml.safe_dump(self.config, sort_keys=False)
        (self.folder / "config.yaml").write_text(text)
        return self

    def plan(self):
        experiment = load_experiment(self.folder / "config.yaml")
        return Plan(experiment, self.folder)

    def start(self, *options, command=(*FIRSTRATE, "run"), **environment):
        return subprocess.Popen(
            [*command, *options],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # Under nohup or `&`, the tests inherit an ignored Ctrl-C, and would pass it on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        )

    def run(self, *options, fails=False, **how):
        process = self.start(*options, **how)
        output, _ = process.communicate(timeout=900)
        assert bool(process.returncode) == fails, output
        return output

    def would_run(self, *options):
        """How many jobs of each rule a dry run lists, other than those that publish."""
        rules = re.findall(r"^(?:local)?rule (\w+):", self.run(*options, "-n"), re.MULTILINE)
        return {rule: rules.count(rule) for rule in rules if rule not in ("all", "publish")}

    def scores(self):
        return pd.concat([pd.read_parquet(self.folder / path) for path in SCORES])
