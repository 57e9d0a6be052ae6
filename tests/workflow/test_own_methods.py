"""The manual's examples, run as they are printed."""

import re

import pandas as pd
import yaml

from firstrate.experiment import bundle
from tests.project import SCORES

PAGE = (bundle.ROOT / "docs" / "own-methods.md").read_text(encoding="utf-8")


def test_the_documented_methods_run_and_an_edit_reruns_only_their_jobs(finished):
    examples = re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == 4
    for name, source in examples:
        assert source.count("\n") < 35
        (finished.folder / name).write_text(source)
    documented = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    finished.set("methods", documented["methods"])
    for study, settings in documented["studies"].items():
        finished.set(f"studies.{study}.methods", settings["methods"])
    finished.run(*SCORES)
    means = finished.scores().query("metric in ['mae', 'ap']").groupby("method")["value"].mean()
    assert set(means.index) == {m for it in documented["studies"].values() for m in it["methods"]}
    assert (means > 0).all()

    with (finished.folder / "co_rated.py").open("a") as file:
        file.write("# edited\n")
    assert finished.would_run(*SCORES) == {"train": 1, "evaluate": 1, "gather": 1}


def test_our_methods_compose_and_sweep(finished):
    methods = ["knn", "cb2>mr2>ig2", "ease2|popular2", "newcomer"]
    finished.set("studies.lists.methods", methods).set("studies.lists.given", [4])
    finished.set("studies.taste.methods", ["bayes_prior"])
    finished.set("studies.taste.sweep", {"ask": ["random", "popular"]}).run(*SCORES)
    taste, lists = (pd.read_parquet(finished.folder / path) for path in SCORES)
    assert taste.groupby("variant")["value"].mean().nunique() == 2
    assert lists.query("metric == 'ap'").groupby("method")["value"].mean().nunique() == 4
