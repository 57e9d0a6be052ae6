"""`rules` and `session_knn` beside RecPack's `SequentialRules` and `STAN`.

    python -m benchmarks.session_baselines CONFIG DATASET PYTHON_WITH_RECPACK [--users 300]

Both sides fit on the first 80% of the arrivals' time and list ten items for later users, who show
their first three. Each runs on one core, with no tuning. Ours goes from a data frame to ids, and
RecPack from its own matrix to column numbers. `as published` gives ours RecPack's settings.
RecPack 0.3.6 needs `scipy<1.14`.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

import firstrate

SHOWN = 3
RECPACK = """
import json, sys, time
import numpy as np, pandas as pd
from recpack.algorithms import STAN, SequentialRules
from recpack.matrix import InteractionMatrix
past, shown = (pd.read_csv(name) for name in ("past.csv", "shown.csv"))
shape = tuple(int(max(past[key].max(), shown[key].max())) + 1 for key in ("user", "item"))
known, asked = (InteractionMatrix(rows, "item", "user", "time", shape) for rows in (past, shown))
found = {}
stan = STAN(200, -np.log(0.7), np.log(2) / (365 * 86400), -np.log(0.9))
for name, model in ("rules", SequentialRules(200, 10)), ("session_knn", stan):
    start = time.process_time()
    model.fit(known)
    fitted = time.process_time()
    scores, lists = model.predict(asked).tocsr(), {}
    for user, items in shown.groupby("user")["item"]:
        row = scores[user]
        ranked = row.indices[np.argsort(-row.data, kind="stable")]
        lists[int(user)] = ranked[~np.isin(ranked, items)][:10].tolist()
    found[name] = fitted - start, time.process_time() - fitted, lists
print(json.dumps(found))
"""
AS_PUBLISHED = {
    "rules": {"memory": 0, "shrinkage": 0, "half_life": 1e9, "trend_half_life": 30},
    "session_knn": {"trend": 0, "trend_half_life": 30},
}


def ours(name, params, past, shown):
    start = process_time()
    data = firstrate.load(format="events", events=past)
    model = firstrate.fit({"class": name, "params": params}, data, trials=0, ask=[], cores=1)
    fitted = process_time()
    lists = model.recommend_many(shown[shown["item"].isin(past["item"])])
    return (
        fitted - start,
        process_time() - fitted,
        lists.groupby("user")["item"].agg(list).to_dict(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("config", "dataset", "python"):
        parser.add_argument(name)
    parser.add_argument("--users", type=int, default=300)
    options = parser.parse_args()
    events = firstrate.load(options.dataset, config=options.config).events.dropna()
    log = pd.DataFrame({key: events[key].cat.codes.astype(int) for key in ("user", "item")})
    log = log.assign(time=events["time"]).sort_values("time").drop_duplicates(["user", "item"])
    arrivals = log.groupby("user")["time"].min()
    start = arrivals.quantile(0.8)
    past, later = log[log["time"] < start], log[log["user"].map(arrivals) >= start]
    sizes = later["user"].value_counts()
    users = np.random.default_rng(0).permutation(sizes.index[sizes > SHOWN])[: options.users]
    later = later[later["user"].isin(users)]
    is_shown = later.groupby("user").cumcount() < SHOWN
    relevant = later[~is_shown].groupby("user")["item"].agg(set)

    def line(label, fit, listing, lists):
        lists = {int(user): items for user, items in lists.items()}
        hits = [len(liked & {*lists.get(user, [])[:5]}) for user, liked in relevant.items()]
        print(f"{label:28}fit {fit:7.2f} s, lists {listing:7.3f} s, P@5 {np.mean(hits) / 5:.3f}")

    with TemporaryDirectory() as folder:
        past.to_csv(Path(folder, "past.csv"), index=False)
        later[is_shown].to_csv(Path(folder, "shown.csv"), index=False)
        one_core = os.environ | {"OMP_NUM_THREADS": "1"}
        command = [options.python, "-c", RECPACK]
        *_, after_its_log = subprocess.check_output(command, cwd=folder, env=one_core).splitlines()
    theirs = json.loads(after_its_log)
    print(f"{len(past):,} pairs, {len(users):,} users")
    for name, params in AS_PUBLISHED.items():
        ours(name, {}, past[:2000], past[:20])  # To load the compiled code.
        line(f"{name}, RecPack", *theirs[name])
        line(f"{name}, as published", *ours(name, params, past, later[is_shown]))
        line(f"{name}, our defaults", *ours(name, {}, past, later[is_shown]))


if __name__ == "__main__":
    main()
