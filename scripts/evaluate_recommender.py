"""Evaluate one collaborative method on one shard."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.collaborative.protocol import evaluate_recommender
    from firstrate.collaborative.training import Training
    from firstrate.experiment.execution.fitting import fitted_methods
    from firstrate.experiment.execution.shard_users import read_split
    from firstrate.files import write_parquet

    training = Training.open(task.inputs["index"])
    [(name, model)] = fitted_methods(task, training).items()
    sizes, keep = task.context["sizes"], task.settings["keep_predictions"]
    cells = evaluate_recommender(training, read_split(task), sizes, name, model, keep)
    write_parquet(task.output, cells)
