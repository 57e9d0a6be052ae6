import subprocess
import sys

import joblib
import numpy as np
import pytest

from firstrate.collaborative import newcomer
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.stacking import experts
from firstrate.collaborative.stacking.ranker import Ranker
from tests.collaborative.examples import profile_of, training_of
from tests.newcomer.worlds import GENRE, opposed_camps, random_table, separate_audiences, top


@pytest.fixture(scope="module")
def model():
    return Newcomer().fit(separate_audiences())


def test_a_dislike_is_information():
    model = Newcomer().fit(opposed_camps())
    assert (top(model, profile_of({0: 5, 1: 5})) < GENRE).all()
    assert (top(model, profile_of({0: 1, 1: 1})) >= GENRE).all()


def test_groups_of_users_keep_the_audiences_apart(monkeypatch):
    monkeypatch.setattr(experts, "MAX_PERSONAS", 12)
    personas = Newcomer().fit(separate_audiences()).experts_.personas
    assert 3 <= len(personas.prior) <= 12
    # A group that mixed audiences would rate more than one genre's items often.
    assert ((personas.rated > 0.3).sum(axis=0) <= GENRE + 1).all()


def test_the_ranker_learns_only_from_users_whom_the_experts_never_saw(monkeypatch):
    seen, judged = [], []
    fit, draw = Newcomer._experts, newcomer.draw_trials
    monkeypatch.setattr(Newcomer, "_experts", lambda *a: seen.append(set(a[2])) or fit(*a))
    monkeypatch.setattr(newcomer, "draw_trials", lambda *a: judged.append(set(a[1])) or draw(*a))
    Newcomer().fit(training_of(random_table(60, 40)))
    assert len(judged) == newcomer.FOLDS
    assert all(group and not group & users for group, users in zip(judged, seen, strict=False))
    assert seen[-1] == set(range(60))


def test_the_ranker_overrules_a_misleading_first_guess():
    random = np.random.default_rng(0)
    features = random.standard_normal((2100, 10, 3), np.float32)
    hits = abs(features[..., 1]) > 1
    ranker = Ranker(features[:2000], hits[:2000], random)
    unseen = features[2000:].reshape(-1, 3)
    best = (unseen[:, 0] + ranker.corrections(unseen)).reshape(100, 10).argmax(axis=1)
    assert hits[2000:][np.arange(100), best].mean() > 0.9


def test_a_saved_model_scores_without_slow_imports(model, tmp_path):
    joblib.dump(model, tmp_path / "model")
    program = """
import sys, joblib, numpy as np
from firstrate.collaborative.profile import Profile
model, profile = joblib.load(sys.argv[1], "r"), Profile(np.array([0]), np.array([5.0]))
model.score(profile)
print(sorted({"numba", "scipy", "sklearn", "pandas", "pyarrow"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", program, tmp_path / "model"]
    assert subprocess.check_output(command, text=True).strip() == "[]"
