"""Record a study's users and provenance."""

from firstrate.experiment.execution.task import TABLE, running

with running(snakemake) as task:
    import shutil
    from functools import lru_cache

    import pandas as pd

    from firstrate.experiment.execution.describing import Sources, write_description
    from firstrate.files import read_json

    read_split = lru_cache(1)(pd.read_parquet)

    def sources(place: int) -> Sources:
        first, *others = (entry / TABLE for entry in task.inputs[f"splits_{place}"])
        for split in (first, *others):  # They are published, for whoever wants to check a study.
            shutil.copyfile(split, task.results / "splits" / f"{split.parent.name}.parquet")
        return Sources(
            read_json(task.inputs[f"prepared_{place}"] / "card.json"),
            read_json(task.inputs[f"attributes_{place}"] / "attributes.json"),
            read_split(first),
            [pd.read_parquet(path, columns=["fold"]).attrs for path in others],
        )

    (task.results / "splits").mkdir()
    variants = map(sources, range(len(task.settings["variants"])))
    write_description(task.settings | {"fingerprint": task.key}, variants, task.results)
