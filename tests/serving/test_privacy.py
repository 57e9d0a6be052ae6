"""No list and no model file gives away one person's history."""

import stat

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.collaborative.stacking import personas
from firstrate.core.privacy import MIN_GROUP
from tests.serving.worlds import film_ratings, load_films


class Together:
    """Counts how often items were met together."""

    def fit(self, training):
        self.met = (training.matrix.toarray() > 0).astype(float)

    def score(self, profile):
        return self.met[:, profile.items].sum(axis=1) @ self.met


@pytest.fixture(scope="module")
def with_rare_items():
    """One person has met `solo`, and two have met `duo`."""
    ratings = film_ratings()
    firsts = ratings.drop_duplicates("user").iloc[[3, 4, 5]]
    return load_films(pd.concat([ratings, firsts.assign(item=["solo", "duo", "duo"], rating=10)]))


@pytest.mark.parametrize("protocol", ["arrivals", "given_n"])
@pytest.mark.parametrize(
    "method",
    ["item_knn", "rp3beta", "als", "ease", "knn_cosine", "knn", "mr2>ig2", "newcomer", Together],
)
def test_a_rare_item_says_nothing_about_other_items(with_rare_items, method, protocol):
    model = firstrate.fit(method, with_rare_items, protocol, trials=0, ask=[])

    def listed(answers):
        return [item for item in model.recommend(answers, 42)["item"] if item not in rare]

    rare = {"solo": 10, "duo": 10}
    assert listed(rare) == listed({})
    assert listed(rare | {"11": 9})[:20] == listed({"11": 9})[:20]


@pytest.mark.parametrize("method", ["item_knn", "rp3beta", "als", "ease"])
def test_a_model_holds_no_weights_for_a_rare_item(with_rare_items, method):
    model = firstrate.fit(method, with_rare_items, trials=0, ask=[])
    assert {"solo", "duo"}.isdisjoint(model.catalogue.items[model.recommender.items_])


@pytest.mark.parametrize(("protocol", "sees_them"), [("given_n", True), ("arrivals", False)])
def test_only_the_papers_study_shows_rare_items(protocol, sees_them):
    counts = set()

    class Spy:
        def fit(self, training):
            self.counts = training.item_counts

        def score(self, profile):
            counts.update(self.counts[profile.items].tolist())

    ratings = film_ratings()
    ratings.loc[::3, "item"] = [f"rare-{row % 400}" for row in range(len(ratings[::3]))]
    firstrate.evaluate(load_films(ratings), protocol, [Spy], users=10, given=[5])
    assert (min(counts) < 3) == sees_them


@pytest.mark.parametrize(("users", "limit"), [(5, 1000), (9, 1000), (120, 1000), (120, 15)])
def test_no_persona_stands_for_fewer_than_five_people(monkeypatch, users, limit):
    group_users, sizes = personas.group_users, []

    def watched(*arguments):
        members = group_users(*arguments)
        sizes[:] = members.sum(axis=1)
        assert (members.sum(axis=0) == 1).all()
        return members

    monkeypatch.setattr(personas, "group_users", watched)
    monkeypatch.setattr(personas, "MAX_PERSONAS", limit)
    firstrate.fit("newcomer", load_films(film_ratings(users)), ask=[])
    assert sum(sizes) == users and min(sizes) >= MIN_GROUP and len(sizes) <= limit


def test_too_few_people_leave_no_persona():
    model = firstrate.fit("newcomer", load_films(film_ratings(4)), ask=[])
    assert not np.any(model.recommender.experts_.personas.liked)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("before", [0o600, 0o640, 0o664])
def test_a_model_file_keeps_its_mode(data, tmp_path, before):
    model, path = firstrate.fit("popular", data, ask=[]), tmp_path / "films.model"
    model.save(path)
    path.chmod(before)
    model.save(path)
    assert mode(path) == before


@pytest.mark.parametrize("method", ["knn_cosine", "mr2", "ease", Together])
def test_a_model_made_of_histories_is_its_owners_alone(tmp_path, method):
    model = firstrate.fit(method, load_films(film_ratings(12)), trials=0, ask=[])
    model.save(path := tmp_path / "films.model")
    assert mode(path) == 0o600
    path.chmod(0o644)
    model.save(path)
    assert mode(path) == 0o600
