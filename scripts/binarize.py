"""Turn item descriptions into binary attributes."""

from firstrate.experiment.running import running

with running(snakemake) as task:
    from firstrate.config import Attributes
    from firstrate.datasets.binarize import binarize

    binarize(task.inputs["prepared"], Attributes(**task.settings), task.output)
