"""Put a split's training items in the order of an asking strategy."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    import pandas as pd

    from firstrate.content.ordering import reorder
    from firstrate.content.prior import CrossFitted
    from firstrate.datasets.store import Prepared
    from firstrate.files import write_parquet

    prepared = Prepared(task.inputs["prepared"])
    ordered = reorder(
        pd.read_parquet(task.inputs["split"]),
        task.settings["strategy"],
        prepared.items,
        prepared.attributes(task.attributes_file).matrix,
        CrossFitted(task.inputs["prior"]) if "prior" in task.inputs else None,
    )
    write_parquet(task.output, ordered)
