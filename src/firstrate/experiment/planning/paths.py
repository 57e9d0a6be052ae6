"""Each rule's main output.

A path with `{key}` holds the fingerprint of all that it depends on, so it can never be stale.
An output with a fixed name has a stamp beside it, which holds the fingerprint it was made under.
"""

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

STAMP = {
    "catalogue": "results/catalogues/.stamps/{dataset}.catalogue",
    "card": "reports/.stamps/{dataset}.card",
    "report": "reports/.stamps/report",
    **{rule: f"reports/.stamps/{{study}}.{rule}" for rule in ("tables", "plot")},
    **{
        rule: f"results/{{study}}/.stamps/{rule}"
        for rule in ("gather", "predictions", "describe", "summarise", "test", "claims")
    },
}
