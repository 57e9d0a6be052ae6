from pathlib import Path

import pytest

from firstrate.collaborative.index import build_index
from firstrate.collaborative.split import split_users
from firstrate.collaborative.training import Training
from firstrate.config.datasets import Dataset
from firstrate.datasets.prepare import prepare
from firstrate.datasets.store import Prepared


@pytest.fixture(scope="session")
def demo_ratings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given-n") / "demo"
    prepare(Dataset(format="demo"), Path(), None, 0, folder)
    return Prepared(folder)


@pytest.fixture(scope="session")
def demo_split(demo_ratings):
    return split_users(demo_ratings, 30, 1, 10, seed=0)


@pytest.fixture(scope="session")
def demo_training(demo_ratings, demo_split):
    folder = demo_ratings.folder.with_name("index")
    build_index(demo_ratings, demo_split, 0, 0.9, None, 0, folder)
    return Training.open(folder)
