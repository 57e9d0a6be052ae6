"""Write one fold's training ratings and their index."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    import pandas as pd

    from firstrate.collaborative.index import build_index
    from firstrate.datasets.store import Prepared

    prepared, split = Prepared(task.inputs["prepared"]), pd.read_parquet(task.inputs["split"])
    build_index(prepared, split, **task.settings, folder=task.output)
