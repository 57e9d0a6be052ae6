import irspack
import pandas as pd

import firstrate
from firstrate.experiment import fingerprints
from firstrate.methods.registry import METHODS
from tests.project import Project, made_up_data

BUILT_IN = ["item_knn", "rp3beta", "als", "ease"]
STUDY = {"protocol": "given_n", "users": 10, "given": [0, 3], "trials": 2}


def test_jobs_give_the_scores_of_evaluate(tmp_path):
    project = Project(tmp_path).set("methods.ials", {"class": "irspack.IALSRecommender"})
    project.set("studies", {"it": STUDY | {"dataset": "mine", "methods": [*BUILT_IN, "ials"]}})
    project.run("results/it/scores.parquet", "--cores", "1")
    methods = {name: name for name in BUILT_IN} | {"ials": irspack.IALSRecommender}
    result = firstrate.evaluate(made_up_data(), methods=methods, cores=2, **STUDY)
    scores = pd.read_parquet(tmp_path / "results/it/scores.parquet")
    pd.testing.assert_frame_equal(scores, result.scores)


def test_a_new_irspack_reruns_only_its_own_methods(monkeypatch):
    def digests():
        fingerprints._code_fingerprint.cache_clear()
        return {it: fingerprints.method_fingerprint(METHODS[it]) for it in BUILT_IN}

    before, version = digests(), fingerprints._version
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "_version", lambda it: "9" if it == "irspack" else version(it))
        changed = {name for name, digest in digests().items() if digest != before[name]}
    assert digests() == before
    assert changed == {"als"}
