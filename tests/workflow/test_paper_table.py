"""The manual's way from a new method to a paper's table, as it is printed."""

import re

import yaml

from firstrate.experiment import bundle

PAGE = (bundle.ROOT / "docs" / "own-methods.md").read_text("utf-8")


def test_a_new_method_ends_in_a_table_of_all_data_sets(project):
    [method] = re.findall(r"```python\n(# follows\.py\n.*?)```", PAGE, re.DOTALL)
    [config] = re.findall(r"```yaml\n(datasets:.*?)```", PAGE, re.DOTALL)
    (project.folder / "follows.py").write_text(method)
    project.config = yaml.safe_load(config)
    project.config["studies"]["paper"] |= {"folds": 1, "users": 20, "trials": 0}
    project.save().run()
    tables = [
        file.read_text("utf-8")
        for file in project.folder.glob("reports/studies/paper/tables/*.tex")
    ]
    assert any(
        all(word in table for word in ("follows", "films", "hits", "nDCG")) for table in tables
    )
