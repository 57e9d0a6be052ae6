"""Draw a Given-N study's users, and the order in which they show their ratings."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.collaborative.split import split_users
    from firstrate.datasets.store import Prepared
    from firstrate.files import write_parquet

    write_parquet(task.output, split_users(Prepared(task.inputs["prepared"]), **task.settings))
