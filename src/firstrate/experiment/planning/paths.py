"""Each rule's outputs.

A path with `{key}` is an intermediate, and holds the fingerprint of all that it depends on. The
other outputs are published: they have fixed names, and are remade when their fingerprint changes.
"""

from typing import NamedTuple

OUTPUT = {
    "fetch": "data/raw/{key}/{filename}",
    "prepare": "data/prepared/{dataset}/{key}",
    "binarize": "data/attributes/{dataset}/{key}",
    "prior": "data/priors/{dataset}/{key}.npz",
    "catalogue": "results/catalogues/{dataset}.npz",
    "split": "results/{study}/splits/{key}.parquet",
    "order": "results/{study}/splits/{strategy}-{key}.parquet",
    "index": "results/{study}/training/fold-{fold}-{key}",
    "train": "results/{study}/models/{method}-{key}.joblib",
    "evaluate": "results/{study}/shards/{family}-{key}/{sizes}/{shard}-of-{shards}.parquet",
    "gather": "results/{study}/scores.parquet",
    "predictions": "results/{study}/predictions.parquet",
    "describe": "results/{study}/study.json",
    "summarise": "results/{study}/summary.csv",
    "test": "results/{study}/tests.csv",
    "claims": "results/{study}/claims.json",
    "tables": "reports/studies/{study}/tables",
    "plot": "reports/studies/{study}/figures",
    "card": "reports/data/{dataset}",
    "report": "reports/index.html",
}
SECOND_OUTPUT = {
    "gather": "results/{study}/fits.parquet",
    "describe": "results/{study}/users.parquet",
    "report": "reports/pages",
}
# Snakemake is not told of these, so a job may leave them out.
FURTHER_OUTPUTS = {
    "gather": ("results/{study}/tuning.csv",),
    "describe": ("results/{study}/periods.csv", "results/{study}/questions.csv"),
    "report": ("reports/answer.txt",),
}


class Storage(NamedTuple):
    """The functions for a step's result, by name, so that a job imports only its own."""

    read: str
    write: str


_FILES = "firstrate.experiment.execution.step_files"
_TABLE = Storage(f"{_FILES}:read_table", f"{_FILES}:write_table")
STORAGE = {
    "prior": Storage("firstrate.content.prior:read_priors", "firstrate.content.prior:write_priors"),
    "split": _TABLE,
    "order": _TABLE,
    "index": Storage(
        "firstrate.collaborative.index:read_index", "firstrate.collaborative.index:write_index"
    ),
    "train": Storage(f"{_FILES}:read_model", f"{_FILES}:write_model"),
    "evaluate": _TABLE,
}
