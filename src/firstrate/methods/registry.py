"""The methods by name: which class each one is, and which of a study's settings it takes."""

import re
from pathlib import Path

from firstrate.collaborative.expressions import PAPER_EXPANDERS, Expression, parse
from firstrate.config.root import Config
from firstrate.config.studies import ContentStudy, GivenNStudy, Knn
from firstrate.errors import InputError, suggest
from firstrate.methods.method import Recipe


def content_methods(study: ContentStudy) -> dict[str, Recipe]:
    solver = {"solver": study.solver, "time_limit": study.solve_seconds}
    solve = (study.solve_seconds or 0) / 4 if study.solver == "scip" else 0.002
    hypercube = ("firstrate.content.hypercube.regressor", "HypercubeRegressor")
    yardsticks = "firstrate.content.baselines.averages"
    hybrid = study.hybrid.model_dump() | solver
    return {
        "algo1": Recipe(*hypercube, {"dont_care": False, **solver}, "paper", solve),
        "algo2": Recipe(*hypercube, {"dont_care": True, **solver}, "paper", solve),
        "nb": Recipe(
            "firstrate.content.baselines.naive_bayes", "NaiveBayesRegressor", {}, "baseline"
        ),
        "rf": Recipe("firstrate.content.baselines.forest", "Forest", {}, "baseline", 0.002),
        "svr": Recipe("sklearn.svm", "SVR", {}, "baseline"),
        "dt": Recipe("sklearn.tree", "DecisionTreeRegressor", {}, "baseline"),
        "nn": Recipe("firstrate.content.baselines.network", "Network", {}, "baseline", 0.003),
        "constant": Recipe(yardsticks, "Constant", {}, "yardstick", 0.0001),
        "mean": Recipe(yardsticks, "ShrunkMean", {"imaginary_ratings": 0}, "yardstick", 0.0001),
        "shrunk": Recipe(yardsticks, "ShrunkMean", {"imaginary_ratings": 3}, "yardstick", 0.0001),
        "bayes": Recipe("firstrate.content.bayes", "BayesRegressor", {}, "ours"),
        "bayes_prior": Recipe(
            "firstrate.content.bayes_prior", "PriorBayesRegressor", {}, "ours", needs="prior"
        ),
        "hybrid": Recipe("firstrate.content.hybrid", "HybridRegressor", hybrid, "ours", 0.002),
    }


def recommenders(study: GivenNStudy) -> dict[str, Recipe]:
    home = "firstrate.collaborative"
    cosine = Knn(similarity="cosine", scoring="sum").model_dump()
    cap = {"max_items": study.max_model_items}
    return {
        "knn": Recipe(
            f"{home}.knn.user_knn", "UserKNN", study.knn.model_dump(), "baseline", 0.0005
        ),
        "knn_cosine": Recipe(f"{home}.knn.user_knn", "UserKNN", cosine, "yardstick"),
        "popular": Recipe(f"{home}.baselines.plain_lists", "Popular", {}, "yardstick"),
        "ease": Recipe(f"{home}.baselines.ease", "Ease", cap, "baseline", fit_once=True),
        "newcomer": Recipe(f"{home}.newcomer", "Newcomer", cap, "ours", 0.005, fit_once=True),
    }


CONTENT_EXPANDER = Recipe(
    "firstrate.collaborative.knn.content_expander",
    "ContentExpander",
    {},
    "ours",
    needs="attributes",
)


def own_methods(config: Config, folder: Path) -> dict[str, Recipe]:
    recipes = {}
    for name, method in config.methods.items():
        module, _, attribute = re.sub(r"(\.py)?:|/", ".", method.target).rpartition(".")
        recipes[name] = Recipe(
            module, attribute, method.params, "user", 0.01, fit_once=True, folder=str(folder)
        )
    return recipes


def expanders(study: GivenNStudy, own: dict[str, Recipe]) -> dict[str, Recipe]:
    """The expanders beyond the paper's four: `cb`, and any method that scores items."""
    return recommenders(study) | {"cb": CONTENT_EXPANDER} | own


def resolve(
    name: str, study: ContentStudy | GivenNStudy, own: dict[str, Recipe]
) -> Recipe | Expression:
    """What a name in a study's `methods` stands for."""
    known = (content_methods(study) if study.protocol == "content" else recommenders(study)) | own
    if name in known:
        return known[name]
    if study.protocol == "given_n":
        steps = [*PAPER_EXPANDERS, *expanders(study, own)]
        if not name.isidentifier() or name.rstrip("0123456789") in steps or name[-1].isdigit():
            return parse(name, steps)
    raise InputError(f"'{name}' is no method of protocol {study.protocol}. {suggest(name, known)}")
