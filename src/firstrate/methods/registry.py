"""The built-in methods. A new one is a class and an entry here."""

from typing import Any

from firstrate.methods.method import Method, Role


def _regressor(target: str, role: Role, title: str, summary: str, **more: Any) -> Method:
    module, _, attribute = target.rpartition(".")
    module = module if module.startswith("sklearn") else f"firstrate.content.{module}"
    needs: Any = ("ratings", "attributes", *more.pop("needs", ()))
    return Method(module, attribute, "regressor", role, title, summary, needs=needs, **more)


def _recommender(target: str, role: Role, title: str, summary: str, **more: Any) -> Method:
    module, _, attribute = f"firstrate.collaborative.{target}".rpartition(".")
    needs: Any = ("other users", *more.pop("needs", ()))
    return Method(module, attribute, "recommender", role, title, summary, needs=needs, **more)


_SOLVER = ("solver", "time_limit")
_PLAIN: dict[str, Any] = {"personal": False, "seconds": 0.0001}
_LIVE: dict[str, Any] = {"tunes": True, "seconds": 0.0002, "fit_seconds": 0.1}
_TUNED: dict[str, Any] = {"tunes": True, "seconds": 0.0001, "fit_seconds": 0.3}

METHODS = {
    "algo1": _regressor(
        "hypercube.regressor.HypercubeRegressor",
        "paper",
        "Hypercube, like or dislike",
        "Takes in the user's ratings and the items' attributes. It finds the pattern of liked and "
        "disliked attributes that best explains them, and rates an item by its agreement with it.",
        params={"dont_care": False},
        takes=_SOLVER,
        seconds=0.002,
    ),
    "algo2": _regressor(
        "hypercube.regressor.HypercubeRegressor",
        "paper",
        "Hypercube, with don't care",
        "Takes in the user's ratings and the items' attributes. It marks each attribute as liked, "
        "disliked or of no concern, as best explains them, and rates an item by its agreement.",
        params={"dont_care": True},
        takes=_SOLVER,
        seconds=0.002,
    ),
    "nb": _regressor(
        "baselines.naive_bayes.NaiveBayesRegressor",
        "baseline",
        "Naive Bayes",
        "Picks the likeliest rating for an item's attributes, from the user's own ratings.",
    ),
    "rf": _regressor(
        "baselines.forest.Forest",
        "baseline",
        "Random forest",
        "A random forest from an item's attributes to the user's own ratings.",
        seconds=0.002,
    ),
    "svr": _regressor(
        "sklearn.svm.SVR",
        "baseline",
        "Support vector regression",
        "Support vector regression from an item's attributes to the user's own ratings.",
    ),
    "dt": _regressor(
        "sklearn.tree.DecisionTreeRegressor",
        "baseline",
        "Decision tree",
        "One decision tree from an item's attributes to the user's own ratings.",
    ),
    "nn": _regressor(
        "baselines.network.Network",
        "baseline",
        "Neural network",
        "A small neural network from an item's attributes to the user's own ratings.",
        seconds=0.003,
    ),
    "constant": _regressor(
        "baselines.averages.Constant",
        "yardstick",
        "Constant rating",
        "Predicts the same rating, 70% of the way up the scale, for every user and item.",
        **_PLAIN,
    ),
    "mean": _regressor(
        "baselines.averages.ShrunkMean",
        "yardstick",
        "User's mean",
        "Predicts the user's mean rating for every item.",
        params={"imaginary_ratings": 0},
        seconds=0.0001,
    ),
    "shrunk": _regressor(
        "baselines.averages.ShrunkMean",
        "yardstick",
        "Shrunken mean",
        "Predicts the user's mean rating for every item, pulled towards a typical rating while "
        "they have given few.",
        params={"imaginary_ratings": 3},
        seconds=0.0001,
    ),
    "bayes": _regressor(
        "bayes.BayesRegressor",
        "ours",
        "Bayesian taste",
        "Takes in the user's ratings and the items' attributes. It estimates a weight for each "
        "attribute, near zero while ratings are few, and rates an item by its weights.",
    ),
    "bayes_prior": _regressor(
        "bayes_prior.PriorBayesRegressor",
        "ours",
        "Bayesian taste with the crowd",
        "Takes in the user's ratings, the items' attributes and averages of other users' ratings. "
        "It starts from an item's average, and adds a weight for each attribute as it learns.",
        needs=["other users"],
        fit_seconds=1,
    ),
    "hybrid": _regressor(
        "hybrid.HybridRegressor",
        "ours",
        "Hypercube, then forest",
        "Takes in the user's ratings and the items' attributes. It rates by a pattern of liked and "
        "disliked attributes while ratings are few, and by default by a random forest after that.",
        takes=("small", "large", "switch", *_SOLVER),
        seconds=0.002,
    ),
    "popular": _recommender(
        "live.plain_lists.Popular",
        "yardstick",
        "Most popular",
        "The same list for everyone: the items that the most users have met.",
        **_PLAIN,
    ),
    "most_liked": _recommender(
        "live.plain_lists.MostLiked",
        "yardstick",
        "Most liked",
        "The same list for everyone: the items that the most users have liked.",
        **_PLAIN,
    ),
    "trending": _recommender(
        "live.plain_lists.Trending",
        "yardstick",
        "Trending",
        "The same list for everyone: the most liked items, with old likes counting less.",
        needs=["times"],
        tunes=True,
        fit_seconds=0.01,
        **_PLAIN,
    ),
    "fixed_list": _recommender(
        "live.given_lists.FixedList",
        "yardstick",
        "A given list",
        "The same list for everyone: the items that its settings name, in their order.",
        item_ids="items",
        **_PLAIN,
    ),
    "random": _recommender(
        "live.given_lists.RandomList",
        "yardstick",
        "Random items",
        "Orders all items by chance. It takes in nothing, and shows what a score of no skill is.",
        **_PLAIN,
    ),
    "segment": _recommender(
        "live.segment_trend.SegmentTrend",
        "baseline",
        "Trending in the segment",
        "Takes in what is known on arrival, such as the country, and lists what people with the "
        "same have liked lately. Where they are few, it leans on everyone's recent likes.",
        needs=["times"],
        **_LIVE,
    ),
    "rules": _recommender(
        "live.rules.Rules",
        "baseline",
        "Sequential rules",
        "Takes in the user's latest items, and lists what others liked soon after those "
        "(Ludewig and Jannach, 2018), mixed with everyone's recent likes.",
        **_LIVE,
    ),
    "session_knn": _recommender(
        "live.session_knn.SessionKNN",
        "baseline",
        "Session-kNN",
        "Finds recent users who met the same items, and lists what they liked around those "
        "(STAN; Garg et al., 2019), mixed with everyone's recent likes.",
        **_LIVE | {"seconds": 0.0005},
    ),
    "knn": _recommender(
        "knn.user_knn.UserKNN",
        "baseline",
        "The paper's user-kNN",
        "Takes in the user's ratings, finds the users who rated most alike, and lists what those "
        "rated highest. It has the HOPE paper's settings, and is not tuned.",
        takes=("neighbors", "similarity", "scoring"),
        expression=[],
        seconds=0.0005,
        fit_seconds=0.1,
    ),
    "knn_cosine": _recommender(
        "knn.user_knn.UserKNN",
        "yardstick",
        "Cosine user-kNN",
        "Takes in the user's items, finds the users whose items are most alike, and lists what "
        "those liked most in sum. Their number is tuned.",
        params={"similarity": "cosine", "scoring": "sum", "falls_back": True},
        tunes=True,
        fit_seconds=0.1,
    ),
    "item_knn": _recommender(
        "baselines.item_links.ItemKNN",
        "baseline",
        "Item-kNN",
        "Takes in the user's items, and lists those that were most often met by the same people.",
        **_TUNED,
    ),
    "rp3beta": _recommender(
        "baselines.item_links.RP3beta",
        "baseline",
        "RP3beta",
        "Walks at random from the user's items to others who met them, and on to their items.",
        **_TUNED,
    ),
    "als": _recommender(
        "baselines.als.ALS",
        "baseline",
        "Implicit ALS",
        "Learns a few numbers for each item from who met it, places the user among them by their "
        "items, and lists the best matches (Hu, Koren and Volinsky, 2008).",
        **_TUNED,
    ),
    "ease": _recommender(
        "baselines.ease.Ease",
        "baseline",
        "EASE",
        "Learns how much each item speaks for each other one, and lists the items for which the "
        "user's own speak most in sum (Steck, 2019).",
        takes=["max_items"],
        **_TUNED,
    ),
    "similar_text": _recommender(
        "baselines.similar_text.SimilarText",
        "baseline",
        "Similar text",
        "Takes in the user's items, and lists those whose title, description or given vector is "
        "most like theirs, with a tuned lean towards the popular.",
        **_TUNED | {"seconds": 0.0003},
    ),
    "newcomer": _recommender(
        "newcomer.Newcomer",
        "ours",
        "Newcomer",
        "Takes in the user's items in order, and what is known on arrival. It lists items by a "
        "weighted mix of recent likes, what went with those items, what similar users liked, and "
        "likeness of titles. The weights are those that would have served earlier newcomers best.",
        takes=["max_items"],
        needs=["rehearsals"],
        seconds=0.0005,
        fit_seconds=3,
    ),
    "cb": _recommender(
        "knn.content_expander.ContentExpander",
        "ours",
        "Hypercube expander",
        "Finds the attributes that the user's ratings say they like, and adds items that match.",
        needs=["ratings", "attributes"],
    )._replace(kind="expander"),
}


def built_in_name(method: Method) -> str | None:
    """The first built-in method that has this one's class, whatever its name and settings."""
    for name, known in METHODS.items():
        if (known.module, known.attribute) == (method.module, method.attribute):
            return name
    return None


def _strategy(target: str, role: Role, title: str, summary: str, **more: Any) -> Method:
    module, _, attribute = f"firstrate.asking.{target}".rpartition(".")
    return Method(module, attribute, "strategy", role, title, summary, **more)


STRATEGIES = {
    "random": _strategy("plain.Random", "yardstick", "Random items", "Asks about random items."),
    "popular": _strategy(
        "plain.BestKnown", "yardstick", "Best-known items", "Asks about the best-known items."
    ),
    "designed": _strategy(
        "revealing.Designed",
        "ours",
        "A designed set",
        "Asks everyone about the same items, chosen together for what their answers reveal.",
    ),
    "adaptive": _strategy(
        "revealing.Adaptive",
        "ours",
        "Adaptive questions",
        "Chooses each question for what it would reveal, given the user's answers so far.",
    ),
    "resolving": _strategy(
        "hypercube_set.HypercubeSet",
        "paper",
        "A resolving set",
        "The hypercube paper's questions: well-known items whose ratings would pin down a taste "
        "for every attribute.",
        needs=["attributes"],
    ),
    "spanning": _strategy(
        "by_attributes.Spanning",
        "ours",
        "Unlike attributes",
        "Asks about the well-known items whose attributes are least like those asked before.",
        needs=["attributes"],
    ),
    "informative": _strategy(
        "by_attributes.Informative",
        "ours",
        "Informative attributes",
        "Asks about the well-known items that most narrow down a taste for attributes.",
        needs=["ratings", "attributes"],
    ),
}
BEST_STRATEGY = "adaptive"
"""The default wherever questions are asked."""
USUAL_STRATEGIES = (BEST_STRATEGY, "designed", "popular", "random")
"""What a model holds unless it is told otherwise."""
