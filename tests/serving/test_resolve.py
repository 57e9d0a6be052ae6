from dataclasses import replace

import numpy as np

from firstrate.content.hypercube.resolving import resolves
from firstrate.serving.storage.model_file import read_model
from firstrate.serving.terminal.resolution import describe_resolving_set


def test_the_listed_items_resolve_the_catalogue(firstrate, catalogue_file):
    heading, *lines = firstrate("resolve").stdout.splitlines()
    catalogue = read_model(catalogue_file).catalogue
    rows = [catalogue.rows[line.rpartition("id:")[2]] for line in lines]
    assert heading.startswith(f"These {len(rows)} items resolve all")
    assert resolves(catalogue.attributes[rows]) == "yes"


def test_twin_attributes_are_named(catalogue_file):
    catalogue = read_model(catalogue_file).catalogue
    twins = np.resize(np.array([[1, 1, 0], [0, 0, 1], [1, 1, 1]]), (len(catalogue.items), 3))
    catalogue = replace(catalogue, attributes=twins, attribute_names=["Hot", "Spicy", "Sweet"])
    assert list(describe_resolving_set(catalogue, None, 0))[:2] == [
        "These items cannot resolve all 3 attributes. They do not separate:",
        "  Hot and Spicy",
    ]
