import csv
import shutil

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from firstrate.cli.ask import ask
from firstrate.cli.recommend import recommend
from firstrate.cli.resolve import resolve
from firstrate.serving import workshop

CONFIG = """
datasets:
  films: {format: table, ratings: ratings.csv, items: items.csv, scale: {min: 0, max: 10}}
methods:
  ridge: {class: sklearn.linear_model.Ridge}
  backwards: {class: serving_plugins.Backwards}
  first: {class: serving_plugins.First}
"""
PLUGINS = """
import numpy as np
from firstrate import Profile

class Backwards:
    def fit(self, training):
        self.count = len(training.items)

    def score(self, profile):
        return list(range(self.count))

class First:
    def fit(self, training):
        pass

    def expand(self, profile, count):
        return Profile(np.array([0]), np.array([9.0]))
"""
ODD_TITLES = {2: "=1+1", 4: "[bold]Loud[/bold] \x1b[31mred", 6: "7 (1999)", 8: "Café, Le (2001)"}


def write_films(folder):
    """Films 0 to 39. Half the users watch and like the even ones, which are in space."""
    random = np.random.default_rng(0)
    with (folder / "items.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["item", "title", "genres"])
        for item in range(40):
            genres = ["Love" if item % 2 else "Space", ["Long", "Short", "Old"][item % 3]]
            genres += ["Space"] * (item == 39) + ["Long"] * (item == 37)
            rows.writerow([item, ODD_TITLES.get(item, f"Film {item} (2000)"), "|".join(genres)])
    lines = ["user,item,rating"]
    for user in range(120):
        for item in range(40):
            own = item % 2 == user % 2
            if random.random() < (0.9 if own else 0.25) * (1 - item / 80):
                lines.append(f"user-{user},{item},{random.integers(0, 3) + (8 if own else 2)}")
    (folder / "ratings.csv").write_text("\n".join(lines))
    (folder / "config.yaml").write_text(CONFIG)
    (folder / "serving_plugins.py").write_text(PLUGINS)


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    write_films(folder)
    return folder


@pytest.fixture
def firstrate(films, tmp_path, monkeypatch):
    """Runs a command in a folder that holds a space fan's me.csv, by default on the films."""
    monkeypatch.setattr(workshop, "cache_folder", lambda: films / "cache")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "me.csv").write_text("item,rating\n10,10\n12,9\n14,10\n11,2\n13,0\n15,3\n")
    app = typer.Typer()
    for command in (ask, recommend, resolve):
        app.command()(command)

    def run(*words, typed=None, source=("--config", films / "config.yaml")):
        arguments = [str(word) for word in (*words, *source)]
        return CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)

    return run


@pytest.fixture
def catalogue_file(firstrate, films, tmp_path):
    firstrate("recommend", "me.csv", "--method", "bayes")
    made = next((films / "cache").glob("serving/films-*/catalogue/*"))
    return shutil.copy(made, tmp_path / "films.npz")
