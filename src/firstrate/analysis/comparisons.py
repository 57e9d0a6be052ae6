"""`tests.csv`: each method against each baseline, by our test and by the papers'."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import Sample, holm, unpaired
from firstrate.arrays import Floats
from firstrate.safe_csv import write_csv


class Tests(NamedTuple):
    """Arrays of sizes x methods. The baseline's own column has p = 1 and joins no family."""

    difference: Floats
    p: Floats
    p_holm: Floats
    ci_low: Floats
    ci_high: Floats
    effect_size: Floats
    users: Floats
    p_paper: Floats
    p_f_test: Floats
    p_unpaired: Floats


def compare(scores: Scores, variant: str, metric: str, baseline: str) -> Tests:
    block = scores.block(variant, metric)
    place = scores.methods.index(baseline)
    reference = block[:, [place]]
    fits = scores.fits(variant)
    paired = Sample.of(block - reference, fits)
    p = paired.p()
    p_holm = np.insert(holm(np.delete(p, place, axis=1)), place, 1.0, axis=1)
    one_sided = scores.study.about["paper_test"] == "one-sided"
    # The papers' tests take the users as independent.
    ours, theirs = fits.user_means(block), fits.user_means(reference)
    as_published, direction = Sample.of(ours - theirs), scores.study.metrics[metric].direction
    p_paper = as_published.p_better(direction) if one_sided else as_published.p()
    return Tests(
        paired.mean,
        p,
        p_holm,
        *paired.interval(),
        paired.effect_size(),
        paired.users,
        p_paper,
        *unpaired(Sample.of(ours), Sample.of(theirs)),
    )


def write_tests(results: Path) -> None:
    header = ["variant", "size", "metric", "method", "baseline", *Tests._fields]
    write_csv(results / "tests.csv", header, _rows(Scores(results)))


def _rows(scores: Scores) -> Iterator[list[Any]]:
    for variant, metric in product(scores.variants, scores.metrics):
        widest = scores.study.metrics[metric].high - scores.study.metrics[metric].low
        for baseline in scores.study.baselines:
            tests = compare(scores, variant, metric, baseline)
            tests = tests._replace(
                ci_low=np.where(tests.users > 1, tests.ci_low, -widest),
                ci_high=np.where(tests.users > 1, tests.ci_high, widest),
            )
            columns = (column.ravel().tolist() for column in (tests.users, *tests))
            cells = product(scores.sizes, scores.methods)
            for (size, method), users, *numbers in zip(cells, *columns, strict=True):
                if users and method != baseline:
                    yield [variant, size, metric, method, baseline, *numbers]
