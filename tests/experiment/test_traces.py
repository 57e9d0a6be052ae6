import importlib
import json
import os
import sys

import pandas as pd
import pytest

from firstrate.experiment import traces
from firstrate.experiment.traces import has_changed, tracing

HERE = "import pathlib; here = pathlib.Path(__file__).parent\n"
# A method's source, and the file that it rests on.
READERS = [
    (
        "import sys; sys.path.insert(0, str(here / 'lib')); import traced_helper",
        "lib/traced_helper.py",
    ),
    ("import importlib; importlib.import_module('traced_' + 'beside')", "traced_beside.py"),
    ("import runpy; runpy.run_path(str(here / 'traced_beside.py'))", "traced_beside.py"),
    ("(here / 'weights').read_text()", "weights"),
    ("import pandas; pandas.read_csv(here / ('weigh' + 'ts'))", "weights"),
    ("import pyarrow.parquet as pq; pq.read_table(str(here / 'table.parquet'))", "table.parquet"),
    ("import sqlite3; sqlite3.connect(here / 'empty.db').close()", "empty.db"),
    ("import os; os.listdir(here / 'lib')", "lib/new"),
    ("try: open(here / 'optional')\nexcept OSError: pass", "optional"),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    for name in ("lib/traced_helper.py", "traced_beside.py", "weights"):
        (tmp_path / name).write_text("V = 1\n")
    (tmp_path / "empty.db").touch()
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "table.parquet")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    forget()


def forget():
    for name in [name for name in sys.modules if name.startswith("traced_")]:
        del sys.modules[name]
    importlib.invalidate_caches()


def trace_of(folder, source, **options):
    (folder / "traced_method.py").write_text(HERE + source)
    forget()
    with tracing(folder, **options) as trace:
        importlib.import_module("traced_method")
    return json.loads(json.dumps(trace))


@pytest.mark.parametrize(("source", "file"), READERS)
def test_what_the_code_read_counts_and_nothing_else(folder, source, file):
    trace = trace_of(folder, source)
    (folder / "unrelated.py").write_text("V = 4\n")
    assert not has_changed(trace, folder)
    (folder / file).write_text("V = 4\n")
    assert has_changed(trace, folder)


def test_a_file_named_in_the_params_counts(folder):
    trace = trace_of(folder, "", params=[3, "table.parquet"])
    (folder / "table.parquet").write_text("other")
    assert has_changed(trace, folder)


def test_what_the_code_writes_itself_is_no_input(folder):
    trace = trace_of(
        folder, "n = (here / 'weights').read_text(); (here / 'weights').write_text(2 * n)"
    )
    assert not has_changed(trace, folder)


def test_an_edit_after_the_reading_counts_though_the_code_still_runs(folder):
    with tracing(folder) as trace:
        (folder / "weights").read_text()
        os.system(f"echo 4 > '{folder / 'weights'}'")
    assert has_changed(trace, folder)


def test_old_bytecode_is_never_run(folder, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    helper = folder / "traced_beside.py"
    date = helper.stat().st_mtime
    importlib.import_module("traced_beside")
    helper.write_text("V = 4\n")
    os.utime(helper, (date, date))
    trace_of(folder, "import traced_beside")
    assert sys.modules["traced_beside"].V == 4


def test_another_pythonpath_counts(folder, monkeypatch):
    (folder / "lib/traced_beside.py").write_text("V = 4\n")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    trace = trace_of(folder, "import traced_beside")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder / "lib"), str(folder)]))
    assert has_changed(trace, folder)


def test_a_packages_version_counts(folder, monkeypatch):
    trace = trace_of(folder, "import importlib; importlib.import_module('yaml')")
    version = traces.metadata.version
    monkeypatch.setattr(
        traces.metadata, "version", lambda it: "0" if it == "PyYAML" else version(it)
    )
    assert has_changed(trace, folder)
