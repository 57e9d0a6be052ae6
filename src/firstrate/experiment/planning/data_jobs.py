"""The jobs of one data set."""

from dataclasses import dataclass
from pathlib import Path

from firstrate.config.datasets import Dataset
from firstrate.datasets.releases import (
    RELEASES,
    download_of,
    folder_values,
    input_files,
    reader_of,
    release_name,
    table_files,
)
from firstrate.experiment.jobs import Job

# Where the files are does not matter; what they hold is fingerprinted instead.
_LOCATIONS = {"source", "url", "ratings", "events", "items", "users", "item_list"}
# An archive or a Parquet file packs a rating into about this many bytes.
BYTES_A_RATING = 7


@dataclass(frozen=True)
class DataJobs:
    dataset: Dataset
    prepare: Job
    binarize: Job
    catalogue: Job
    card: Job

    def ratings_by_size(self) -> float:
        """A rough count that is the same before and after the data is fetched and prepared."""
        if release := release_name(self.dataset):
            return RELEASES[release].counts[0]
        return sum(file.stat().st_size for file in self.prepare.files) / BYTES_A_RATING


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
