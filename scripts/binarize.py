"""Turn item descriptions into binary attributes."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.config.datasets import Attributes
    from firstrate.datasets.binarize import binarize

    binarize(task.inputs["prepared"], Attributes(**task.settings), task.output)
