"""Each rule's outputs.

A path with `{key}` is an intermediate, and holds the fingerprint of all that it depends on. The
other outputs are published: they have fixed names, and are remade when their fingerprint changes.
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
# Snakemake is not told of these, so a job may leave them out.
FURTHER_OUTPUTS = {
    "describe": (
        "results/{study}/periods.csv",
        "results/{study}/questions.csv",
        "results/{study}/tuning.csv",
    ),
    "report": ("reports/answer.txt",),
}
