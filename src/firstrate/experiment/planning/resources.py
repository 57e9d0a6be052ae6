"""The memory and time that a job asks a cluster for. Each retry doubles both."""

from math import ceil
from typing import NamedTuple

from firstrate.experiment.jobs import Job
from firstrate.experiment.planning.data_jobs import BYTES_A_RATING
from firstrate.experiment.planning.plan import Plan
from firstrate.files import files_in, read_json


class Need(NamedTuple):
    """A floor, and what each million ratings, million cells and 1,000 items add to it."""

    floor: float
    ratings: float = 0
    cells: float = 0
    items: float = 0


# Each leaves room above the peaks and run times in docs/benchmarks.md.
MEGABYTES = {
    "prepare": Need(1500, ratings=45),
    "binarize": Need(1000, ratings=40, items=10),
    "prior": Need(1000, ratings=120, items=10),
    "catalogue": Need(1000, ratings=120, items=10),
    "split": Need(1000, ratings=70, items=3),
    "order": Need(1000, ratings=50, items=3),
    "index": Need(1000, ratings=60, items=10),
    "train": Need(3000, ratings=70, items=30),
    "evaluate": Need(1000, ratings=35, cells=1000, items=10),
    "describe": Need(1000, ratings=70, cells=100, items=3),
}
OTHER_MEGABYTES = Need(1000, ratings=25, cells=1200)
MINUTES = {
    "fetch": Need(120),
    "prepare": Need(15, ratings=0.3),
    "train": Need(20, ratings=0.6, items=0.2),
}
OTHER_MINUTES = Need(10, ratings=0.2, cells=2)
# Before a data set is prepared, only its bytes are known.
MOST_RATINGS_BY_BYTES = 120e6


def megabytes(plan: Plan, job: Job, attempt: int) -> int:
    need = _amount(MEGABYTES.get(job.rule, OTHER_MEGABYTES), plan, job)
    need += _attribute_megabytes(plan, job) if job.rule == "prior" else 0
    return ceil(need * 2 ** (attempt - 1))


def minutes(plan: Plan, job: Job, attempt: int) -> int:
    # A cell under Given-N walks through the ratings; the estimates hold for about ten million.
    slowdown = 1 + _data_size(plan, job)[0] / 10 if "training" in job.after else 1
    need = _amount(MINUTES.get(job.rule, OTHER_MINUTES), plan, job)
    return ceil((need + 10 * slowdown * job.seconds / 60) * 2 ** (attempt - 1))


def _amount(need: Need, plan: Plan, job: Job) -> float:
    ratings, items = _data_size(plan, job)
    return need.floor + need.ratings * ratings + need.cells * job.cells / 1e6 + need.items * items


def _attribute_megabytes(plan: Plan, job: Job) -> float:
    """Two bytes a cell of items x attributes, and a regression on the cells that hold a 1."""
    file = plan.root / plan.datasets[job.owner].binarize.entry / "attributes.json"
    if not file.is_file():
        return 0
    found = read_json(file)
    return found["items"] * (2 * found["attributes"] + 60 * found["mean_per_item"]) / 1e6


def _data_size(plan: Plan, job: Job) -> tuple[float, float]:
    """Millions of ratings and thousands of items, as far as they are known by now."""
    if job.owner_kind is None:
        return 0, 0
    dataset = job.owner
    if job.owner_kind == "study":
        dataset = next(iter(plan.experiment.studies[job.owner].variants.values())).settings.dataset
    data = plan.datasets[dataset]
    card = plan.root / data.prepare.entry / "card.json"
    if card.is_file() and job.rule != "prepare":
        counts = read_json(card)["whole"]
        return counts["ratings"] / 1e6, counts["items"] / 1e3
    files = list(data.prepare.files)
    for download in data.prepare.parents:
        files += files_in(plan.root / download.entry)
    size = sum(file.stat().st_size for file in files if file.exists())
    return min(size / BYTES_A_RATING, MOST_RATINGS_BY_BYTES) / 1e6, 0
