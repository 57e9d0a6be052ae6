"""Evaluate a grid of expansions on one shard."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.collaborative.expressions import from_lists
    from firstrate.collaborative.grid import evaluate_expansions
    from firstrate.collaborative.training import Training
    from firstrate.experiment.execution.fitting import fitted_methods
    from firstrate.experiment.execution.shard_users import read_split
    from firstrate.files import write_parquet

    training = Training.open(task.inputs["index"])
    cells = evaluate_expansions(
        training,
        read_split(task),
        task.context["sizes"],
        {name: lists and from_lists(lists) for name, lists in task.settings["methods"].items()},
        task.settings["knn"],
        fitted_methods(task, training),
        task.settings["keep_predictions"],
    )
    write_parquet(task.output, cells)
