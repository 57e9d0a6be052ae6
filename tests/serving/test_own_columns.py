"""People's rows are read as the model's data set read its own, and ids come back as they are."""

import io

import numpy as np
import pandas as pd
import pytest

import firstrate as package

KEYS = {
    "columns": {"user": "who", "item": "sku"},
    "keep": {"kind": ["view", "purchase"]},
    "liked": {"kind": ["purchase"]},
}


@pytest.fixture(scope="module")
def log():
    random = np.random.default_rng(0)
    ids = random.integers(-(2**63), 2**63, 100)
    kinds = random.choice(["view", "purchase", "refund"], 900)
    return pd.DataFrame(
        {"who": ids[40 + np.arange(900) // 15], "sku": random.choice(ids[:40], 900), "kind": kinds}
    )


@pytest.fixture
def model_file(log, tmp_path):
    data = package.load(format="events", events=log, **KEYS)
    package.fit("ease", data, trials=0, ask=[]).save(tmp_path / "shop.model")
    return tmp_path / "shop.model"


def test_rows_of_the_log_are_read_by_its_columns_keep_and_liked(log, model_file):
    model, kept = package.load_model(model_file), log[log["kind"] != "refund"]
    plain = kept.set_axis(["user", "item", "rating"], axis=1)
    graded = plain.assign(rating=np.where(kept["kind"] == "purchase", 1, 0.5))
    assert model.recommend_many(log, 5).equals(model.recommend_many(graded, 5))
    assert not model.recommend_many(log, 5).equals(model.recommend_many(plain[["user", "item"]], 5))


def test_signed_ids_in_a_csv_join_back(firstrate, log, model_file):
    log.to_csv("log.csv", index=False)
    printed = firstrate("recommend", "log.csv", "-n", 5, source=("--model", model_file)).stdout
    listed, expected = (
        pd.read_csv(io.StringIO(printed)),
        package.load_model(model_file).recommend_many(log, 5),
    )
    assert (listed["item"] < 0).any()
    assert listed[["user", "item"]].equals(expected[["user", "item"]])
