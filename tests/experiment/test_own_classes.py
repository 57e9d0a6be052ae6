import os
import py_compile
import sys

import numpy as np
import pytest

from firstrate import Profile
from firstrate.errors import InputError
from firstrate.methods.building import load_class
from firstrate.methods.method import Recipe
from firstrate.methods.own import Repeatable


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield lambda module, name: load_class(Recipe(module, name, {}, "user", folder=str(tmp_path)))
    sys.modules.pop("edited", None)


def test_an_edit_of_the_same_size_and_date_is_run(tmp_path, load):
    file = tmp_path / "edited.py"
    for value in (4, 2):
        file.write_text(f"class Own: VALUE = {value}")
        os.utime(file, (1, 1))
        if value == 4:
            py_compile.compile(file)
    assert load("edited", "Own").VALUE == 2
    with pytest.raises(InputError, match="Did you mean 'Own'"):
        load("edited", "Owned")


def test_a_file_named_like_a_loaded_module_is_refused(tmp_path, load):
    (tmp_path / "random.py").write_text("class Own: pass")
    with pytest.raises(InputError, match="Rename it"):
        load("random", "Own")


def test_a_random_method_answers_alike_whoever_came_before():
    class Shuffler:
        def __init__(self):
            self.generator = np.random.default_rng()

        def score(self, profile):
            return [self.generator.random(), np.random.random()]  # noqa: NPY002

    first, second = (Profile(np.array([item]), np.array([4.0])) for item in (1, 2))
    busy, idle = Repeatable(Shuffler(), 0), Repeatable(Shuffler(), 0)
    assert busy.score(first) != busy.score(second) == idle.score(second)
    assert not hasattr(busy, "expand")
