"""The four models of implicit feedback."""

from dataclasses import replace

import irspack
import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix, issparse

from firstrate.collaborative import sharing
from firstrate.collaborative.baselines.als import ALS
from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.baselines.gram import BAND_ROWS, gram
from firstrate.collaborative.baselines.inverse import ridge_inverse
from firstrate.collaborative.baselines.item_links import ItemKNN, RP3beta
from firstrate.core.profiles import Profiles
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.running_step import LENT_CORES
from tests.collaborative.examples import profile_of, training_of
from tests.newcomer.worlds import GENRE, random_table, separate_audiences, top

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
each = pytest.mark.parametrize("method", [ItemKNN, RP3beta, ALS, Ease])
TABLE = random_table(40, 30)
SHOWN = {0: 5, 4: 2, 9: 4}
AWKWARD = {
    "nobody likes anything": training_of(np.minimum(TABLE, 3)),
    "all zeros": training_of(TABLE * 0, (0, 10, 1)),
    "negative": replace(training_of(TABLE - 3, (-2, 2, 1)), relevant=0),
    "huge": replace(training_of(TABLE * 1e6, (0, 5e6, 1e6)), relevant=4e6),
    "everyone rates everything alike": training_of(np.full((60, 12), 4)),
    "one rating each": training_of(np.where(np.eye(9), 5, np.nan)),
    "one user": training_of([[5, 4, 1]]),
    "one item": training_of([[5], [4], [1]]),
    "no ratings": training_of(np.full((2, 3), np.nan)),
}


def graded(shown, width=30):
    row = np.zeros(width)
    row[list(shown)] = np.array(list(shown.values())) / 5
    return row


@each
@pytest.mark.parametrize("kind", ["graded", "liked"])
@pytest.mark.parametrize("training", AWKWARD.values(), ids=AWKWARD)
def test_awkward_data_gives_finite_scores(method, kind, training):
    model, items = method(input=kind).fit(training), range(len(training.items))
    for size in (0, 1, len(items)):
        for rating in training.scale[:2]:
            scores = model.score(profile_of(dict.fromkeys(items[:size], rating)))
            assert scores.shape == (len(items),) and np.isfinite(scores).all()


@each
def test_one_rating_finds_the_audience(method):
    model = method().fit(separate_audiences())
    for genre in range(3):
        assert (top(model, profile_of({genre * GENRE: 5})) // GENRE == genre).all()


@each
@pytest.mark.parametrize("shown", [{}, {30: 5}, {0: 1}], ids=["visitor", "never met", "disliked"])
def test_a_profile_that_says_nothing_gets_the_most_liked(method, shown):
    table = np.column_stack([TABLE, np.full(40, np.nan)])
    order = np.argsort(method(input="liked").fit(training_of(table)).score(profile_of(shown)))
    assert order[0] == 30
    assert (np.diff((table >= 4).sum(axis=0)[order]) >= 0).all()


@each
def test_neither_the_order_of_the_data_nor_the_cores_change_a_score(method):
    training, rows, columns = training_of(TABLE), np.arange(40)[::-1], np.arange(30)[::-1]
    matrix, users = training.matrix[rows][:, columns], training.users[rows]
    mirrored = Training.from_matrix(matrix, users, training.items[columns], training.scale, 4, 0)
    token = LENT_CORES.set(3)
    model = method().fit(mirrored)
    LENT_CORES.reset(token)
    np.testing.assert_array_equal(
        method().fit(training).score(profile_of(SHOWN)),
        model.score(profile_of({29 - item: it for item, it in SHOWN.items()}))[columns],
    )


@each
@pytest.mark.parametrize("users", [20, 150])
def test_a_batch_changes_no_score(method, users):
    model = method().fit(training_of(random_table(users, 101)))
    sizes = [*range(0, 100, 3), 3, 3, 3]
    profiles = [
        profile_of({(at + 7 * it) % 101: 4 for it in range(n)}) for at, n in enumerate(sizes)
    ]
    together = model.score_many(Profiles.of(profiles))
    np.testing.assert_array_equal(together, [model.score(it) for it in profiles])


@each
def test_a_model_keeps_only_plain_values_and_numeric_arrays(method):
    def is_plain(it):
        if isinstance(it, list | tuple):
            return all(map(is_plain, it))
        if isinstance(it, np.ndarray) or issparse(it):
            return it.dtype.kind in "if"
        return isinstance(it, int | float | str | None)

    assert all(map(is_plain, vars(method().fit(training_of(TABLE))).values()))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ItemKNN(8, 2), lambda x: irspack.CosineKNNRecommender(x, 2, normalize=True, top_k=8)),
        (RP3beta(30, 0.3, True), lambda x: irspack.RP3betaRecommender(x, 1, 0.3, 30, True)),
        (
            Ease(penalty=2, taper=1),
            lambda x: irspack.DenseSLIMRecommender(x, 2 * x.power(2).sum() / 30),
        ),
    ],
    ids=["item_knn", "rp3beta", "ease"],
)
def test_scores_are_those_of_irspack(ours, theirs):
    model = theirs(csr_matrix(np.nan_to_num(TABLE) / 5)).learn()
    expected = model.get_score_cold_user(csr_matrix(graded(SHOWN)))[0]
    found = ours.fit(training_of(TABLE)).score(profile_of(SHOWN))
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("factors", [2, 6], ids=["more items than factors", "fewer"])
def test_als_places_a_new_user_as_irspacks_exact_solver_does(factors):
    model = ALS(factors, 0.4).fit(training_of(TABLE))
    theirs = irspack.IALSRecommender(
        csr_matrix((1, 30)), factors, 0.4, model.reg_, solver_type="CHOLESKY", n_threads=1
    )
    theirs.start_learning()
    theirs.trainer.core_trainer.item = model.factors_[model.columns_]
    expected = theirs.get_score_cold_user(csr_matrix(graded(SHOWN)))[0]
    np.testing.assert_allclose(model.score(profile_of(SHOWN)), expected, atol=1e-5)


def test_the_factors_of_als_vanish_at_a_penalty_of_one():
    below, above = (ALS(4, penalty=it, epochs=100).fit(training_of(TABLE)) for it in (0.9, 1.1))
    assert abs(below.factors_).max() > 0.01 > 1e-6 > abs(above.factors_).max()


@pytest.mark.parametrize("shape", [(8, 40), (60, 35)], ids=["few users", "few items"])
@pytest.mark.parametrize(("count", "penalty"), [(3, 32), (4, 8), (8, 2), (18, 1)])
def test_ease_is_one_ridge_an_item_with_the_penalty_of_the_nearest_size(shape, count, penalty):
    table = random_table(*shape, density=0.7)
    inputs, shown = np.nan_to_num(table) / 5, dict.fromkeys(range(count), 4)
    ridge = penalty * (inputs**2).sum() / shape[1] * np.eye(shape[1] - 1)
    scores = Ease(penalty=32, taper=4).fit(training_of(table)).score(profile_of(shown))
    for item in range(count, shape[1]):
        others = np.delete(inputs, item, axis=1)
        weights = np.linalg.solve(others.T @ others + ridge, others.T @ inputs[:, item])
        assert scores[item] == pytest.approx(0.8 * weights[:count].sum(), abs=1e-5)


def test_the_gram_matrix_and_its_inverse_hold_across_bands():
    dense = np.nan_to_num(random_table(30, 2 * BAND_ROWS + 9) - 3)
    products = gram(csr_array(dense))
    np.testing.assert_array_equal(products, np.triu(dense.T @ dense))
    expected = np.linalg.inv(dense.T @ dense + 50 * np.eye(len(products)))
    np.testing.assert_allclose(ridge_inverse(products, 50), expected, atol=1e-6)


def test_items_past_the_cap_of_ease_are_ranked_by_their_likes():
    training = training_of(TABLE)
    model = Ease(max_items=10).fit(training)
    past = np.flatnonzero(model.columns_ < 0)
    assert len(past) == 20
    assert training.item_counts[past].max() <= training.item_counts[model.items_].min()
    order = past[np.argsort(model.score(profile_of({model.items_[0]: 5}))[past])]
    assert (np.diff((TABLE >= 4).sum(axis=0)[order]) >= 0).all()


def test_a_cap_on_ratings_keeps_whole_users_and_the_items_that_they_met():
    table = np.where(np.kron(np.eye(10), np.ones(3)), 5, np.nan)
    model = ItemKNN(max_ratings=13).fit(replace(training_of(table), min_raters=1))
    assert sorted(np.bincount(model.items_ // 3, minlength=10)) == [0] * 6 + [3] * 4


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (Ease, "max_items", 2.5),
        (Ease, "penalty", 0),
        (ALS, "factors", "many"),
        (ItemKNN, "shrinkage", float("nan")),
        (RP3beta, "input", "binary"),
    ],
)
def test_a_senseless_parameter_is_refused(method, name, value):
    with pytest.raises(InputError, match=name):
        method(**{name: value})


def test_trials_share_solutions_without_changing_them():
    training, profile = training_of(TABLE), profile_of(SHOWN)
    with sharing.sharing():
        first, second = Ease(penalty=64).fit(training), Ease(penalty=16).fit(training)
        other = Ease(penalty=16, input="liked").fit(training)
    assert first.weights_[0] is second.weights_[0] is not other.weights_[0]
    alone = Ease(penalty=16).fit(training)
    assert alone.weights_[0] is not second.weights_[0]
    np.testing.assert_array_equal(alone.score(profile), second.score(profile))


def test_sharing_forgets_the_stalest_first(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_BYTES", 16)
    made = []
    with sharing.sharing():
        for key in "abacab":
            sharing.shared(key, lambda key=key: made.append(key) or np.zeros(1))
    assert made == [*"abcb"]


@pytest.mark.parametrize("method", [ItemKNN, RP3beta])
def test_neighbors_counts_the_links_from_each_item(method):
    training = training_of(TABLE)
    pruned, whole = (method(count).fit(training).links_.toarray() for count in (6, 30))
    assert set((pruned > 0).sum(axis=1)) <= {5, 6}
    for kept, row in zip(pruned, whole, strict=True):
        assert kept[kept > 0].min() >= row[kept == 0].max()


@pytest.mark.parametrize("method", [ItemKNN, RP3beta])
def test_a_bot_adds_pairs_in_proportion_to_its_events(method, monkeypatch):
    monkeypatch.setattr(method, "max_history", 10)
    table = np.vstack([np.where(np.tile(np.eye(200), (3, 1)), 5, np.nan), np.full(200, 5)])
    links = method(200).fit(training_of(table)).links_.tocoo()
    assert (links.row != links.col).sum() == 10 * 9
