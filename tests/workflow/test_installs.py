"""Real installs, in clean environments outside the clone. They need the package index."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from firstrate.experiment import bundle
from tests.project import FIRSTRATE

UV = [sys.executable, "-m", "uv", "--quiet"]


def built_wheel(folder):
    subprocess.run([*UV, "build", "--wheel", bundle.ROOT, "--out-dir", folder], check=True)
    return next(folder.glob("*.whl"))


def git_address(folder):
    """A repository of the files as they are now, committed or not."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "data", "results", "reports", "logs")
    shutil.copytree(bundle.ROOT, folder, symlinks=True, ignore=ignored)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All files"]):
        subprocess.run([*git, *step], check=True)
    return f"git+{folder.as_uri()}"


def pins(file, lowest):
    """The pinned versions, but for the `lowest` packages, which get the oldest that we allow."""
    text = (bundle.ROOT / "envs" / "requirements.txt").read_text()
    for name in lowest:
        bound = re.search(rf'"{name}>=([\d.]+)"', (bundle.ROOT / "pyproject.toml").read_text())[1]
        text = re.sub(rf"(?m)^{name}==.*", f"{name}=={bound}", text)
    file.write_text(text)
    return ["--constraint", file]


def state(folder):
    files = (file for file in folder.rglob("*") if "__pycache__" not in file.parts)
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


# LensKit needs pandas 2, and its older releases rich 13.
@pytest.mark.parametrize(
    ("source", "python", "lowest"),
    [(built_wheel, "3.11", ["pandas", "rich"]), (git_address, "3.13", [])],
)
def test_an_install_gives_the_report(project, reference, tmp_path, source, python, lowest):
    environment = tmp_path / "an environment"
    made = subprocess.run(
        [*UV, "venv", "--no-python-downloads", "-p", python, environment], check=False
    )
    if made.returncode:
        pytest.skip(f"Python {python} is not on the PATH.")
    wanted = [*pins(tmp_path / "pins.txt", lowest), source(tmp_path / "source")]
    subprocess.run([*UV, "pip", "install", "-p", environment, *wanted], check=True)
    installed = state(environment)
    firstrate = str(environment / "bin" / "firstrate")

    (project.folder / "config.yaml").unlink()
    installed_only = {"command": [firstrate], "PYTHONPATH": ""}
    project.run("init", **installed_only)
    assert "evaluate" in project.run("run", "-n", **installed_only)
    output = project.save().run("run", **installed_only)
    assert f"Report: {project.folder / 'reports/index.html'}" in output
    assert project.scores().equals(reference.scores())
    assert state(environment) == installed


def test_init_never_overwrites_a_config(project):
    assert "already exists" in project.run(command=[*FIRSTRATE, "init"], fails=True)
    assert yaml.safe_load((project.folder / "config.yaml").read_text()) == project.config


@pytest.mark.parametrize("preset", [name for name in bundle.presets() if name != "demo"])
def test_a_preset_plans_at_full_size_with_no_data(project, preset):
    (project.folder / "Yelp-JSON.zip").touch()
    output = project.run(preset, "-n", "--quiet", "rules")
    assert f"{preset}: " in output and " cells in " in output and "evaluate" in output
