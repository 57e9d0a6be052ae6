import shutil

import pytest
from filelock import FileLock

from tests.project import Project


@pytest.fixture(scope="session")
def reference(tmp_path_factory, worker_id):
    """The small experiment, run once to its report and shared by all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "reference"
    with FileLock(f"{folder}.lock"):
        project = Project(folder)
        if not (folder / "reports/index.html").exists():
            project.run("--cores", "2", PYTHONHASHSEED="1")
    return project


@pytest.fixture
def finished(reference, tmp_path):
    """A copy of that run, as if brought home from a cluster: with no `.snakemake/`."""
    shutil.copytree(reference.folder, tmp_path / "run", ignore=shutil.ignore_patterns(".snakemake"))
    return Project(tmp_path / "run")
