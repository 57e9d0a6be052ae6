import io
import shutil
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from benchmarks.made_up_results import AWKWARD, make_results
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import Sample
from firstrate.errors import InputError
from firstrate.report.drawing import charts
from firstrate.report.drawing.colours import colour
from firstrate.report.figures import learning_curve, write_figures
from firstrate.report.focus import MAX_LINES


def test_a_curve_shows_the_means_and_their_intervals():
    sample = Sample.of(np.random.default_rng(0).normal(size=(3, 20)))
    figure = charts.curves([1, 2, 3], [charts.Series("rf", colour("rf"), sample)], "x", "y")
    (line,), (bars,) = figure.axes[0].lines, figure.axes[0].collections
    np.testing.assert_allclose(line.get_xydata().T, [[1, 2, 3], sample.mean])
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 1].T, sample.interval())


def test_lines_of_one_colour_are_told_apart():
    series = [charts.Series(str(n), colour("rf"), None) for n in range(MAX_LINES)]
    looks = {(style["marker"], style["markerfacecolor"]) for style in charts.styles(series)}
    assert len(looks) == MAX_LINES


def test_the_papers_methods_have_colours_of_their_own():
    methods = ["algo1", "algo2", "nb", "rf", "svr", "dt", "nn", "bayes", "bayes_prior", "shrunk"]
    assert len(set(map(colour, methods))) == len(methods)


def test_names_stay_text_and_the_same_scores_give_the_same_files(tmp_path):
    names = AWKWARD[-MAX_LINES:]
    results = make_results(tmp_path / "results", dict.fromkeys(names, 0.7))
    first, second = tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        write_figures(results, folder)
    drawing = ElementTree.parse(first / "learning-curve.svg")
    assert set(names) <= {text.text for text in drawing.iterfind(".//{*}text")}
    assert all(path.read_bytes() == (second / path.name).read_bytes() for path in first.iterdir())


def test_the_papers_figures_are_drawn(reports):
    drawn = {path.stem for path in reports.rglob("*.pdf")}
    families = {f"serial-{f}-{m}" for f in ("with-ig", "local", "twice") for m in ("p-at-5", "map")}
    assert {"learning-curve", "learning-curve-zoom", "long-tail", *families} <= drawn


def test_a_learning_curve_needs_no_files_and_leaves_no_settings(tmp_path):
    methods = {"a": lambda _, size, metric: size / 10 if metric == "ap" else 0.5, "b": 0.1}
    results = make_results(
        tmp_path / "s", methods, protocol="arrivals", sizes=[0, 1, 9], noise=0, spread=0
    )
    scores, settings = Scores(results), dict(mpl.rcParams)
    shutil.rmtree(results)
    figure = learning_curve(scores, "ap")
    figure.savefig(io.BytesIO(), format="png")
    assert figure.axes[0].lines[0].get_ydata().tolist() == pytest.approx([0, 0.1, 0.9])
    assert figure.axes[0].get_xlim()[0] < 0
    assert dict(mpl.rcParams) == settings
    with pytest.raises(InputError, match="no 'mae'"):
        learning_curve(scores, "mae")
