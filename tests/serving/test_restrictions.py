"""`only`, `exclude` and `context`, in Python and in the commands."""

import io
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import firstrate as package
from firstrate import InputError
from tests.project import shop_log

LOG = shop_log()
STOCK = [str(item) for item in range(3, 50, 3)]


@cache
def fitted(method):
    data = package.load(format="events", events=LOG, context="country")
    method = {"class": method, "params": {"shrinkage": 5}} if method == "segment" else method
    return package.fit(method, data, trials=0, ask="popular")


@pytest.mark.parametrize("method", ["trending", "rules", "session_knn", "knn_cosine", "newcomer"])
def test_a_restricted_list_is_the_whole_list_without_the_others(method):
    model = fitted(method)
    whole = model.recommend(["50", "52"], 1000)["item"].tolist()
    expected = [item for item in whole if item in STOCK and item != "48"][:10]
    for stock in (STOCK, set(STOCK), pd.Series(STOCK), iter(map(int, STOCK))):
        assert model.recommend(["50", "52"], only=stock, exclude=[48])["item"].tolist() == expected
    assert len(expected) == 10
    assert set(model.recommend_many(LOG, only=STOCK)["item"]) <= set(STOCK)


def test_a_stock_that_is_changed_in_place_counts_as_it_is_now():
    model, stock = fitted("trending"), list(STOCK)
    stock.remove(sold_out := model.recommend(only=stock)["item"][0])
    assert sold_out not in model.recommend(only=stock)["item"].tolist()


def test_unknown_ids_are_named_and_an_empty_stock_is_refused():
    model = fitted("trending")
    with pytest.warns(UserWarning, match="1 of 2 items of `only`.*'nothing'"):
        assert model.recommend(only=["3", "nothing"])["item"].tolist() == ["3"]
    with pytest.raises(InputError, match="`only` is empty"):
        model.recommend(only=[])
    with pytest.raises(InputError, match="names no item"), pytest.warns(UserWarning):
        model.recommend(only="nothing")


def test_context_comes_from_the_argument_or_from_a_persons_first_row():
    model = fitted("segment")

    def listed(**context):
        return model.recommend(["2"], 5, context=context)["item"].tolist()

    assert {int(item) % 2 for item in listed(country="DE")} == {0}
    assert listed(Country="fr") == listed(country="FR") != listed(country="DE")
    assert listed(country="Mars") == listed(country=None) == listed() != listed(country="DE")
    rows = pd.DataFrame({"user": ["a", "a", "b"], "item": "2", "timestamp": [9, 1, 1]})
    rows["country"] = ["DE", "FR", None]
    lists = model.recommend_many(rows, 5).groupby("user")["item"].agg(list).to_dict()
    assert lists == {"a": listed(country="FR"), "b": listed()}
    with pytest.raises(InputError, match=r"no context 'contry'\. Did you mean 'country'"):
        listed(contry="DE")


def test_the_command_takes_files_of_ids_and_a_context(firstrate):
    fitted("segment").save("shop.model")
    Path("stock.txt").write_text("item\r\n" + "\r\n".join(STOCK) + "\r\n\r\n")
    Path("cart.txt").write_text("48")
    Path("people.csv").write_text("user,item,country\nann,2,DE\nbob,2,FR\n")

    def lists(*words):
        words = "recommend", "people.csv", "--only", "stock.txt", "--exclude", "cart.txt", *words
        output = firstrate(*words, source=("--model", "shop.model")).stdout
        return (
            pd.read_csv(io.StringIO(output), dtype=str).groupby("user")["item"].agg(list).tolist()
        )

    german, french = (
        fitted("segment").recommend(["2"], only=STOCK, exclude="48", context={"country": country})
        for country in ("DE", "FR")
    )
    assert lists() == [german["item"].tolist(), french["item"].tolist()]
    assert lists("--context", "country=FR") == [french["item"].tolist()] * 2


def test_a_model_tells_the_score_of_its_study():
    data = package.load(format="events", events=LOG)
    result = package.evaluate(data, "arrivals", ["popular"], given=[0], folds=1)
    model = package.fit("popular", data, study=result, ask=[])
    assert model.about["study"]["score"] == pytest.approx(result.table().loc["popular", 0])
    assert f"P@5 {model.about['study']['score']:.3f}" in repr(model)
