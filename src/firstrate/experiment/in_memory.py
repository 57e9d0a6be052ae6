"""A study's steps run on data in memory. The workflow runs the same ones as jobs."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from threading import Event, Lock
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from firstrate.analysis.comparisons import write_tests
from firstrate.analysis.study import Study
from firstrate.analysis.summary import write_summary
from firstrate.core.data import Data
from firstrate.experiment.execution.describing import Sources, write_description
from firstrate.experiment.execution.gathering import (
    read_cells,
    write_fit_notes,
    write_predictions,
    write_scores,
)
from firstrate.experiment.execution.performing import perform
from firstrate.experiment.fingerprints import canonical
from firstrate.experiment.studies import ResolvedStudy
from firstrate.files import write_parquet
from firstrate.methods.building import load_class
from firstrate.protocols.protocol import Step, described_steps
from firstrate.report.audience import early_arrivals
from firstrate.running_step import LENT_CORES, ON_PROGRESS

# The bar appears only when the work takes longer than this many seconds.
PATIENCE = 2
# A user's method is seeded through the global generators, which threads would share.
_USERS_CODE = Lock()


class Runner:
    """Runs each distinct step once, each on one thread, so that the cores change no number."""

    def __init__(self, datasets: Mapping[str, Data], sizes: list[int] | None = None) -> None:
        self._sizes = sizes
        self._steps: dict[str, tuple[Step, dict[str, str]]] = {}
        self._identities: dict[str, str] = {}
        self._readers: Counter[str] = Counter()
        self._results: dict[str, Any] = dict(datasets)
        self._locks: dict[str, Lock] = {}
        self._counting, self._stopped = Lock(), Event()

    def add(self, step: Step, dataset: str) -> str:
        """The key under which `run` gives this step's result."""
        key = self._register(step, dataset)
        self._readers[key] += 1
        return key

    def run(self, keys: Iterable[str], cores: int | None, title: str) -> dict[str, Any]:
        # The limit on threads reaches only the libraries that are loaded by now.
        for step, _ in self._steps.values():
            for method in step.methods.values():
                load_class(method)
                for adapter in method.adapters:
                    import_module(adapter)
            if step.settings.get("trials"):
                import_module("sklearn.gaussian_process")
        wanted = list(dict.fromkeys(keys))
        cores = cores or (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
        # The rounding of many small shares must not take the bar past its end.
        total = 1e-6 + sum(_weight(step) for step, _ in self._steps.values())
        shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"
        self._bar = tqdm(
            total=total,
            desc=title,
            delay=PATIENCE,
            miniters=0,
            mininterval=0.5,
            leave=False,
            bar_format=shape,
        )
        # irspack stops all other threads while it computes, so it gets every core.
        pool = ThreadPoolExecutor(cores, initializer=LENT_CORES.set, initargs=(cores,))
        with self._bar, threadpool_limits(1):
            try:
                futures = {key: pool.submit(self._result, key) for key in wanted}
                return {key: self._await(future) for key, future in futures.items()}
            finally:
                self._stopped.set()
                pool.shutdown(cancel_futures=True)

    def _await(self, future: Future[Any]) -> Any:
        """The bar's clock runs on while a long step reports nothing."""
        while not wait([future], timeout=1).done:
            self._advance(0)
        return future.result()

    def _advance(self, work: float) -> None:
        if self._stopped.is_set():
            raise CancelledError
        with self._counting:
            self._bar.update(work)

    def _register(self, step: Step, dataset: str) -> str:
        if step.rule == "data":
            return dataset
        inputs = {name: self._register(before, dataset) for name, before in step.after.items()}
        # By id, since the text of a given object need not tell it from another.
        methods = {
            name: method._replace(given=id(method.given)) for name, method in step.methods.items()
        }
        identity = canonical([step.work, step.settings, inputs, repr(methods)])
        key = self._identities.setdefault(identity, f":{len(self._identities)}")
        if key not in self._steps:
            self._steps[key], self._locks[key] = (step, inputs), Lock()
            self._readers.update(inputs.values())
        return key

    def _result(self, key: str) -> Any:
        if key not in self._steps:
            return self._results[key]
        with self._locks[key]:
            if key not in self._results:
                self._results[key] = self._performed(*self._steps[key])
            return self._results[key]

    def _performed(self, step: Step, keys: dict[str, str]) -> Any:
        inputs = {name: self._result(key) for name, key in keys.items()}
        is_own = any(
            method.role == "user" and not method.is_ours for method in step.methods.values()
        )
        sizes = self._sizes if step.rule == "evaluate" else None
        shares_done: list[float] = []

        def advance(share: float) -> None:
            shares_done.append(share)
            self._advance(share * _weight(step))

        ON_PROGRESS.set(advance)
        # OpenMP keeps a limit for each thread.
        with _USERS_CODE if is_own else nullcontext(), threadpool_limits(1, "openmp"):
            result = perform(step.work, step.settings, inputs, step.methods, sizes)
        advance(1 - sum(shares_done))
        with self._counting:
            self._readers.subtract(keys.values())
            for key in keys.values():
                if not self._readers[key] and key in self._steps:
                    self._results.pop(key, None)
        return result


def _weight(step: Step) -> float:
    return 0.2 + step.seconds * (500 if step.rule == "evaluate" else 1)


def run_study(
    study: ResolvedStudy, datasets: Mapping[str, Data], seed: int, cores: int | None, results: Path
) -> None:
    """Write the study's result tables, as the workflow would, into the empty folder `results`."""
    runner = Runner(datasets, study.settings.study_sizes)
    families, splits = {}, {}
    for label, variant in study.variants.items():
        steps, dataset = list(study.steps(label, seed)), variant.settings.dataset
        families[label] = [runner.add(step, dataset) for step in steps]
        splits[label] = [runner.add(step, dataset) for step in described_steps(steps)]
    shards = list(dict.fromkeys(key for keys in families.values() for key in keys))
    done = runner.run(
        [*shards, *(key for group in splits.values() for key in group)], cores, "Evaluating"
    )
    files = [results / "shards" / f"{place}.parquet" for place in range(len(shards))]
    for file, key in zip(files, shards, strict=True):
        write_parquet(file, done.pop(key))
    layout: dict[str, Any] = study.layout(families) | {"parts": [(key, []) for key in shards]}
    write_scores(read_cells(files, **layout), results)
    write_fit_notes(files, layout["parts"], layout["variants"], results)
    if study.settings.predictions:
        write_predictions(
            read_cells(files, **layout, with_lists=True), results / "predictions.parquet"
        )
    data = [datasets[variant.settings.dataset] for variant in study.variants.values()]
    sources = (
        Sources(
            dataset.card, dataset.attribute_card, done[first], [done[key].attrs for key in others]
        )
        for dataset, (first, *others) in zip(data, splits.values(), strict=True)
    )
    write_description(
        study.facts(seed, data[0].is_events) | {"dataset_settings": {}}, sources, results
    )
    write_summary(results)
    write_tests(results)
    described = Study(results)
    for warning in dict.fromkeys(early_arrivals(described, label) for label in study.variants):
        if warning:
            warnings.warn(warning, stacklevel=3)
