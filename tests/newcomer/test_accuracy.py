"""The order of merit on real ratings."""

from pathlib import Path

import numpy as np

from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.baselines.plain_lists import Popular
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.training import Training
from firstrate.collaborative.validation import draw_trials, shuffled_users
from firstrate.config.datasets import Dataset
from firstrate.datasets.prepare import prepare
from firstrate.datasets.store import Prepared
from tests.newcomer.worlds import top


def test_newcomer_beats_ease_which_beats_popular(tmp_path):
    prepare(Dataset(format="demo"), Path(), None, 0, tmp_path / "demo")
    everyone = Training.from_prepared(Prepared(tmp_path / "demo"), None, 1)
    held_out, rest = np.split(shuffled_users(everyone), [200])
    trials = draw_trials(everyone, held_out, (2, 5, 10) * 2)
    training = Training.from_matrix(
        everyone.matrix[rest], everyone.users[rest], everyone.items, everyone.scale, 4, 0
    )
    popular, ease, newcomer = (
        np.mean([np.isin(top(model, profile), liked).mean() for profile, liked in trials])
        for model in (method.fit(training) for method in (Popular(), Ease(2000), Newcomer(2000)))
    )
    assert ease > 1.05 * popular
    assert newcomer > 1.05 * ease
