import pytest
from hypothesis import settings

import firstrate
from firstrate.splits.given_n import other_users, split_users
from tests.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture(scope="session")
def demo_ratings():
    return firstrate.load(format="demo")


@pytest.fixture(scope="session")
def demo_split(demo_ratings):
    return split_users(demo_ratings, 30, 1, 10, 0, 0)


@pytest.fixture(scope="session")
def demo_training(demo_ratings, demo_split):
    return other_users(demo_ratings, demo_split, 0, 0.9, None, 0)
