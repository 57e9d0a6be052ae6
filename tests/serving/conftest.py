import pytest
import typer
from typer.testing import CliRunner

from firstrate.cli.ask import ask
from firstrate.cli.fit import fit
from firstrate.cli.recommend import recommend
from firstrate.cli.resolve import resolve
from firstrate.serving import configured
from firstrate.serving.content_models import export_catalogue
from tests.serving.worlds import film_items, film_ratings, load_films

CONFIG = """
datasets:
  films: {format: table, ratings: ratings.csv, items: items.csv, scale: {min: 0, max: 10}}
methods:
  ridge: {class: sklearn.linear_model.Ridge}
  backwards: {class: serving_plugins.Backwards}
  first: {class: serving_plugins.First}
studies:
  lists: {protocol: given_n, dataset: films, users: 10, trials: 1, methods: [popular, ease]}
"""
PLUGINS = """
import numpy as np
from firstrate import Profile

class Backwards:
    def fit(self, training):
        self.count = len(training.items)

    def score(self, profile):
        assert len(profile.items), "This method has no list for a visitor."
        return list(range(self.count))

class First:
    def fit(self, training):
        pass

    def expand(self, profile, count):
        return Profile(np.array([0]), np.array([9.0]))
"""


def write_films(folder):
    film_items().to_csv(folder / "items.csv", index=False)
    film_ratings().to_csv(folder / "ratings.csv", index=False)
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
    monkeypatch.setattr(configured, "cache_folder", lambda: films / "cache")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "me.csv").write_text("item,rating\n10,10\n12,9\n14,10\n11,2\n13,0\n15,3\n")
    app = typer.Typer()
    for command in (ask, fit, recommend, resolve):
        app.command()(command)

    def run(*words, typed=None, source=("--config", films / "config.yaml")):
        arguments = [str(word) for word in (*words, *source)]
        return CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def data():
    return load_films()


@pytest.fixture(scope="session")
def events():
    return load_films(is_events=True)


@pytest.fixture
def catalogue_file(firstrate, data, tmp_path):
    export_catalogue(data, 0, tmp_path / "catalogue.model")
    return tmp_path / "catalogue.model"
