"""Draw a content study's users, items and folds."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.content.split import split_items
    from firstrate.datasets.store import Prepared
    from firstrate.files import write_parquet

    prepared = Prepared(task.inputs["prepared"])
    described = prepared.attributes(task.attributes_file).matrix.any(axis=1)
    write_parquet(task.output, split_items(prepared, described, **task.settings))
