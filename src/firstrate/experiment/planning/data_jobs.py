"""The jobs of one data set."""

from dataclasses import dataclass
from pathlib import Path

from firstrate.config.datasets import Dataset
from firstrate.datasets.releases import (
    download_of,
    folder_values,
    input_files,
    reader_of,
    table_files,
)
from firstrate.experiment.jobs import Job

# Where the files are does not matter; what they hold is fingerprinted instead.
_LOCATIONS = {"source", "url", "ratings", "events", "items", "users", "item_list"}


@dataclass(frozen=True)
class DataJobs:
    dataset: Dataset
    prepare: Job
    binarize: Job
    catalogue: Job
    card: Job


def plan_dataset(name: str, dataset: Dataset, folder: Path, seed: int) -> DataJobs:
    download = download_of(dataset)
    fetched: dict[str, Job | list[Job]] = {}
    if download:
        fetched["download"] = Job(
            "fetch",
            name,
            {"content": download.checksum or download.url, "filename": download.filename},
            context={"download": download},
        )
    files = input_files(dataset, folder)
    prepare = Job(
        "prepare",
        name,
        {
            "reading": dataset.model_dump(exclude=_LOCATIONS | {"attributes", "domain"}),
            "given": [len(table_files(dataset, key)) for key in ("items", "users", "item_list")],
            "folders": [values for values in map(folder_values, files) if values],
            "seed": seed if dataset.sample_items else 0,
        },
        fetched,
        files=tuple(files),
        modules=(reader_of(dataset),),
        context={"dataset": dataset.model_dump(mode="json"), "folder": folder},
    )
    binarize = Job("binarize", name, dataset.attributes.model_dump(), {"prepared": prepare})
    both: dict[str, Job | list[Job]] = {"prepared": prepare, "attributes": binarize}
    return DataJobs(
        dataset,
        prepare,
        binarize,
        catalogue=Job("catalogue", name, {"seed": seed}, both),
        card=Job("card", name, after=both),
    )
