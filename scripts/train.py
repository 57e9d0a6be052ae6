"""Fit one collaborative method on one fold."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.collaborative.training import Training
    from firstrate.experiment.execution.fitting import fit, save

    [(name, recipe)] = task.recipes.items()
    save(fit(name, recipe, Training.open(task.inputs["index"])), task.output)
