"""The hypercube paper's claims, its published figures, and its setting."""

from typing import Any

from firstrate.analysis.claims.verdicts import MARGIN, Claim, Comparison, beats, matches
from firstrate.analysis.study import Study

PAPER = {
    "name": "Hypercube",
    "title": "Addressing the cold start problem in privacy preserving content-based recommender "
    "systems using hypercube graphs",
    "reference": "arXiv:2310.09341",
}
METRIC = "mae"
COLD = range(1, 11)
STANDARD = ["rf", "svr", "nb", "dt", "nn"]
SOLVE_SECONDS = 2

CLAIMS = [
    Claim(
        "algo2-cold-start",
        "With at most 10 ratings, Algo2 beats standard machine learning.",
        "Mean MAE over ℓ = 1–10: Algo2 0.769, RF 0.777, SVR 0.803 (Table 9, films).",
        beats("algo2", STANDARD, COLD),
        needs=["algo2", "rf", "svr"],
    ),
    Claim(
        "algo1-cold-start",
        "With at most 10 ratings, Algo1 beats standard machine learning.",
        "Mean MAE over ℓ = 1–10: Algo1 0.688, RF 0.729, SVR 0.717 on restaurants (Table 4); "
        "0.799, 0.777 and 0.803 on films (Table 9).",
        beats("algo1", STANDARD, COLD),
        needs=["algo1", "rf", "svr"],
    ),
    Claim(
        "one-rating",
        "With a single rating of a film, Algo2 is the best method.",
        "MAE at ℓ = 1: Algo2 0.885, Algo1 0.929, RF and SVR 0.971 (Table 9).",
        beats("algo2", ["algo1", *STANDARD], range(1, 2)),
        needs=["algo1", "algo2", "rf", "svr"],
        domain="films",
    ),
    Claim(
        "one-restaurant",
        "With a single rating of a restaurant, Algo1 and Algo2 beat all other methods.",
        "MAE at ℓ = 1: Algo1 0.808, Algo2 0.811, NN 1.165 and the other four 0.949 (Table 4).",
        [*beats("algo1", STANDARD, range(1, 2)), *beats("algo2", STANDARD, range(1, 2))],
        needs=["algo1", "algo2", "rf", "svr"],
        domain="restaurants",
    ),
    Claim(
        "beats-weak-baselines",
        "Algo2 beats naive Bayes, the decision tree and the neural network.",
        "MAE at ℓ = 10: Algo2 0.701, NB 0.801, DT 0.833, NN 0.900 (Table 7).",
        beats("algo2", ["nb", "dt", "nn"], range(1, 46)),
    ),
    Claim(
        "beats-svr",
        "On films, Algo2 beats SVR from 4 ratings on.",
        "MAE at ℓ = 10: Algo2 0.706, SVR 0.746 (Table 9).",
        beats("algo2", ["svr"], range(4, 46)),
        domain="films",
    ),
    Claim(
        "dont-care-helps",
        "On films, “don't care” helps: Algo2 beats Algo1 from 4 ratings on.",
        "MAE at ℓ = 10: Algo2 0.706, Algo1 0.737 (Table 9).",
        beats("algo2", ["algo1"], range(4, 21)),
        domain="films",
    ),
    Claim(
        "level-with-rf",
        "On films, Algo2 and the random forest do equally well with 2 to 10 ratings.",
        "MAE at ℓ = 5: Algo2 0.751, RF 0.756, not significant (Table 9).",
        matches("algo2", ["rf"], range(2, 11)),
        domain="films",
    ),
    Claim(
        "competitive-later",
        "With more than 10 ratings, Algo2 keeps up with the random forest.",
        "MAE at ℓ = 20: Algo2 0.678, RF 0.662, not significant (Table 9).",
        beats("algo2", ["rf"], range(11, 451), -MARGIN),
    ),
    Claim(
        "dont-care-is-neutral",
        "On restaurants, Algo1 and Algo2 do equally well.",
        "MAE at ℓ = 450: Algo1 0.596, Algo2 0.595 (Table 2).",
        matches("algo2", ["algo1"], range(1, 451)),
        domain="restaurants",
    ),
    Claim(
        "svr-wins-late",
        "On restaurants, SVR beats both hypercube methods from 133 ratings on.",
        "MAE at ℓ = 450: SVR 0.534, Algo1 0.596, Algo2 0.595 (Table 2).",
        beats("svr", ["algo1", "algo2"], range(133, 451)),
        domain="restaurants",
    ),
    Claim(
        "levels-off",
        "On restaurants, the hypercube gains nothing from more than about 50 ratings.",
        "Algo1's MAE: 0.597 at ℓ = 150 and 0.596 at ℓ = 450 (Tables 4 and 2, Figure 3).",
        [
            Comparison([(method, method)], range(45, 61), -MARGIN, rival_sizes=range(133, 451))
            for method in ("algo1", "algo2")
        ],
        domain="restaurants",
    ),
]
PRIVATE = Claim(
    "private",
    "The method needs no other user's ratings, so a user's own can stay on their device.",
    "Argued from the method's design, not measured.",
    [],
)
CHEAP = Claim(
    "cheap-training",
    "Training needs little computation.",
    f"CPLEX was given 1 second a solve for restaurants and {SOLVE_SECONDS} for films.",
    [],
)


def contestants(study: Study) -> list[str]:
    """The paper's own methods that face the yardsticks."""
    return [method for method in ("algo2", "algo1") if method in study.named]


def yardstick_sizes(study: Study) -> range:
    sizes = study.facts["sizes"]
    return COLD if min(sizes) in COLD else range(min(sizes), max(sizes) + 1)


def data_difference(data: dict[str, Any]) -> str | None:
    card, kind = data["card"], (data["attributes"] or {}).get("kind", "none")
    if (card["release"], kind) in (("ml-25m", "genome"), ("yelp", "restaurant")):
        return None
    return (
        "The paper used Yelp restaurants with about 51 attributes, and MovieLens films with the "
        f"1,128 tags of the Tag Genome. This study used {data['dataset']}: "
        f"{card['users']:,} users and {card['items']:,} items (attributes: {kind})."
    )


def paper_settings(data: dict[str, Any]) -> dict[str, object]:
    items = 500 if data["card"]["format"] == "yelp" else 50
    return {"items_per_user": items, "folds": 10, "ask": "random"}


def caveats(study: Study) -> list[str]:
    notes = ["The paper names neither its users nor its release, so no run has exactly its data."]
    if any(study.setting("solver", variant) == "fast" for variant in study.variants):
        notes.append(
            "Many vertices fit a few ratings equally well, and the paper does not say which it "
            "took. Our choice among them was made for its low error, so it favours the paper's "
            "methods; solver: scip takes whichever SCIP finds."
        )
    return notes
