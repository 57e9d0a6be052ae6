"""Every built-in method that makes lists, as `evaluate` and `fit` take it."""

from firstrate.methods.registry import METHODS

# Ids that all the made-up data sets have.
GIVEN = {"items": [str(item) for item in range(30, 0, -1)]}
RANKERS = [name for name, method in METHODS.items() if method.kind != "expander"]
LIVE = ["popular", "most_liked", "trending", "segment", "rules", "session_knn", "newcomer"]


def entry(name):
    return {"class": name, "params": GIVEN} if name == "fixed_list" else name


def entries(names):
    return {name: entry(name) for name in names}
