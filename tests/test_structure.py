"""The package's shape: no circles of imports, and Snakemake by its public names."""

import ast
import re
from graphlib import TopologicalSorter
from importlib import import_module

from firstrate.experiment.bundle import ROOT
from firstrate.exports import HOMES

SOURCE = ROOT / "src"
MODULES = {
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in SOURCE.glob("firstrate/**/*.py")
}
PUBLIC_SNAKEMAKE = {
    "snakemake.api",
    "snakemake.cli",
    "snakemake.exceptions",
    "snakemake.io",
    "snakemake.logging",
    "snakemake.settings.types",
    "snakemake.shell",
    "snakemake.utils",
}


def imports(file):
    """Every module that a file imports, also inside a function or for type checking alone."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_no_files_or_packages_import_each_other_in_a_circle():
    files, packages = TopologicalSorter(), TopologicalSorter()
    for module, file in MODULES.items():
        for imported in MODULES.keys() & set(imports(file)):
            files.add(module, imported)
            own, other = module.split("."), imported.split(".")
            for depth in range(1, min(len(own), len(other)) + 1):
                if own[:depth] != other[:depth]:  # Siblings, each of which may be a package.
                    packages.add(".".join(own[:depth]), ".".join(other[:depth]))
                    break
    assert list(files.static_order()) and list(packages.static_order())  # A circle raises.


def test_only_forking_imports_a_private_part_of_snakemake():
    files = [*MODULES.values(), *ROOT.glob("scripts/*.py")]
    private = {
        file.name
        for file in files
        for name in imports(file)
        if name.startswith("snakemake.") and name not in PUBLIC_SNAKEMAKE
    }
    assert private == {"forking.py"}


def test_the_manual_shows_only_exported_names():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = page.read_text("utf-8")
        assert not re.search(r"(from|import) firstrate\.", text), page.name
        assert set(re.findall(r"(?<![/\w.-])firstrate\.(\w+)", text)) <= HOMES.keys(), page.name


def test_the_names_that_earlier_manuals_showed_still_import():
    shown = {
        "collaborative.expansion": "ExpandedKNN",
        "collaborative.expressions": "PAPER_EXPANDERS parse",
        "collaborative.newcomer": "Newcomer",
        "collaborative.profile": "Profile",
        "collaborative.training": "Training",
        "config": "Dataset",
        "content.hypercube.resolving": "resolves resolving_set",
        "content.hypercube.taste": "taste",
        "content.prior": "learn_prior",
        "datasets.binarize": "binarize",
        "datasets.prepare": "prepare",
        "datasets.store": "Prepared",
        "experiment.bundle": "SNAKEFILE",
    }
    for module, names in shown.items():
        assert set(names.split()) <= vars(import_module(f"firstrate.{module}")).keys()
