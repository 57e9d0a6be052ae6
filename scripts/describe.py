"""Record a study's users and provenance."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.datasets.store import Prepared
    from firstrate.experiment.execution.describing import write_description

    study = task.settings | {"fingerprint": task.key}
    prepared, split = Prepared(task.inputs["prepared"]), task.inputs["split"]
    write_description(study, prepared, task.attributes_file, split, task.output.parent)
