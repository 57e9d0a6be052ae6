"""Evaluate one content method on one shard."""

from firstrate.experiment.running import running

with running(snakemake) as task:
    from firstrate.experiment.content_shard import evaluate_shard
    from firstrate.files import write_parquet

    write_parquet(task.output, evaluate_shard(task))
