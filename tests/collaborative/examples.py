"""Small data and shorthands for the tests of this folder."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from benchmarks.expansion import METRICS, given_n
from benchmarks.plain_scipy import as_dictionary
from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.expressions import PAPER_EXPANDERS, parse
from firstrate.core.log import Log
from firstrate.core.profiles import Profile
from firstrate.core.training import Rehearsal, Training
from firstrate.methods.own import OwnModel
from firstrate.methods.registry import METHODS
from firstrate.ranking.rehearsals import rehearse_at_random
from firstrate.scale import Scale
from firstrate.scoring.fitted import Fitted
from firstrate.scoring.recommenders import score_recommender
from firstrate.splits import arrivals

_ = None
A, B, C, D, E, F, UNRATED = range(7)
# Every user's mean is 3.
TABLE = [
    [5, 1, 5, 1, _, _, _],
    [4, 3, 2, _, 3, _, _],
    [1, 5, _, _, _, 3, _],
    [_, _, 4, 2, _, 3, _],
]
SHOWN = {A: 5, B: 3}
PEARSON = {"neighbors": 25, "similarity": "pearson", "scoring": "mean"}
SIMILARITIES = ["pearson", "corated_cosine", "cosine"]


def training_of(table, scale=(1, 5, 1), seed=0):
    """None is no rating. Users are named u0, u1, ... and items i0, i1, ..."""
    ratings = np.array(table, float)
    rated = np.nonzero(~np.isnan(ratings))
    users, items = (
        np.array([f"{kind}{number}" for number in range(count)], object)
        for kind, count in zip("ui", ratings.shape, strict=True)
    )
    matrix = csr_array((ratings[rated], rated), ratings.shape)
    return Training.from_matrix(matrix, users, items, Scale(*scale), 4, seed)


def profile_of(ratings):
    return Profile(np.array(list(ratings), np.int64), np.array(list(ratings.values()), float))


def split_of(**users):
    """Each user's {item column: rating}, in the order shown."""
    rows = [
        (user, 0, f"i{item}", float(rating), position)
        for user, ratings in users.items()
        for position, (item, rating) in enumerate(ratings.items())
    ]
    return pd.DataFrame(rows, columns=["user", "fold", "item", "rating", "position"])


def methods_of(names, expanders=()):
    known = [*PAPER_EXPANDERS, *expanders]
    return {name: None if name == "knn" else parse(name, known) for name in names}


def added_by(text, shown=SHOWN, training=None, **expanders):
    training = training or training_of(TABLE)
    own = {name: OwnModel(name, model, training) for name, model in expanders.items()}
    model = ExpandedKNN(methods_of([text], expanders)[text], PEARSON, own)
    return as_dictionary(model.fit(training).added(profile_of(shown)))


def model_cells(training, split, sizes, model, metrics=METRICS, **changes):
    fitted = {"fitted_own": Fitted(model, [])}
    return score_recommender(
        training,
        ["own"],
        {"own": METHODS["popular"]},
        **fitted,
        **given_n(split, sizes, metrics, **changes),
    )


def rehearsing(training, protocol, sizes=(2, 5, 10), refresh="1h"):
    rules = {"refresh": refresh, "same_time": "shown", "test": "later", "horizon": None}
    play = {"arrivals": partial(arrivals.rehearse, rules=rules), "given_n": rehearse_at_random}
    in_time = protocol == "arrivals"
    return replace(training, rehearsal=Rehearsal(play[protocol], list(sizes), in_time))


def with_times(training, times):
    """One time for each entry of the matrix."""
    data = replace(training.data, log=Log(training.rows, np.asarray(times, float)))
    return replace(training, data=data, now=float(np.max(times)))


def described(training, **fields):
    """With these fields of its catalogue, such as `attributes`."""
    catalogue = replace(training.data.catalogue, **fields)
    return replace(training, data=replace(training.data, catalogue=catalogue))
