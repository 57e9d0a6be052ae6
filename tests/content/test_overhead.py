import subprocess
import sys

PROGRAM = """
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from firstrate.content.overhead import trim_overhead

X, y = np.random.default_rng(0).integers(0, 2, (12, 30)), np.arange(12) % 5
for _ in range(2):
    print(RandomForestRegressor(random_state=1).fit(X[:9], y[:9]).predict(X[9:]).tolist())
    trim_overhead()
"""


def test_a_forest_predicts_the_same_without_its_overhead():
    before, after = subprocess.check_output([sys.executable, "-c", PROGRAM]).splitlines()
    assert before == after
