"""A study's methods as families: the groups that are evaluated together and rerun together.

A family's job names only the settings that it uses. So variants of a sweep that agree on those
share one job.
"""

from collections.abc import Iterator

from firstrate.collaborative.expressions import Expression, as_lists, other_expanders
from firstrate.config.studies import ContentStudy, GivenNStudy
from firstrate.experiment.planning.data_jobs import DataJobs
from firstrate.experiment.planning.jobs import Job
from firstrate.experiment.studies import ResolvedStudy
from firstrate.methods.method import Recipe
from firstrate.methods.registry import expanders, resolve

Inputs = dict[str, Job | list[Job]]
SECONDS_AN_EXPANSION = 0.0005


def plan_split(study: ResolvedStudy, data: DataJobs, seed: int) -> Job:
    settings = study.settings
    shared = {"users": settings.users, "folds": settings.folds, "seed": seed}
    after: Inputs = {"prepared": data.prepare}
    if settings.protocol == "content":
        shared["items_per_user"] = settings.items_per_user
        after["attributes"] = data.binarize
    else:
        shared["largest_given"] = settings.given[-1]
    return Job("split", {"study": study.name}, shared, after, flavour=settings.protocol)


def content_families(
    study: ResolvedStudy, variant: ContentStudy, own: dict[str, Recipe], data: DataJobs, split: Job
) -> Iterator[Job]:
    after: Inputs = {"prepared": data.prepare, "attributes": data.binarize, "split": split}
    if variant.ask != "random":
        names = split.names | {"strategy": variant.ask}
        counts: Inputs = {"prior": data.prior} if variant.ask == "popular" else {}
        after = after | {"split": Job("order", names, {"strategy": variant.ask}, after | counts)}
    settings = {
        "seed": split.settings["seed"],
        "round_predictions": variant.round_predictions,
        "keep_predictions": variant.predictions,
    }
    for name in study.methods:
        recipe = resolve(name, variant, own)
        assert isinstance(recipe, Recipe)
        yield Job(
            "evaluate",
            split.names | {"family": name},
            settings,
            after | ({"prior": data.prior} if recipe.needs == "prior" else {}),
            recipes={name: recipe},
            flavour="content",
            cells=variant.folds,
            seconds=variant.folds * recipe.seconds,
        )


def given_n_families(
    study: ResolvedStudy, variant: GivenNStudy, own: dict[str, Recipe], data: DataJobs, split: Job
) -> Iterator[Job]:
    recipes = expanders(variant, own)
    # Expansions share their work, but those that need another method must not rerun the rest.
    grids: dict[tuple[str, ...], dict[str, Expression | None]] = {}
    singles = []
    for name, method in study.methods.items():
        if name == "knn":
            grids.setdefault((), {})[name] = None
        elif isinstance(method, Recipe):
            singles.append(name)
        else:
            needed = other_expanders(method)
            grids.setdefault(tuple(sorted(needed)), {})[name] = method
    for fold in range(variant.folds):
        index = Job(
            "index",
            split.names | {"fold": str(fold)},
            variant.model_dump(include={"training_share", "relevant_rating"})
            | {"fold": fold, "seed": split.settings["seed"]},
            {"prepared": data.prepare, "split": split},
        )
        settings = {"fold": fold, "keep_predictions": variant.predictions}
        for name in singles:
            used = {name: recipes[name]}
            yield Job(
                "evaluate",
                split.names | {"family": name},
                settings,
                _fitted_inputs(used, index, split, data),
                recipes=used,
                flavour="recommender",
                cells=1,
                seconds=recipes[name].seconds,
            )
        for needed_names, grid in grids.items():
            used = {name: recipes[name] for name in needed_names}
            methods = {name: it and as_lists(it) for name, it in grid.items()}
            yield Job(
                "evaluate",
                split.names | {"family": "+".join(["expansions", *used])[:100]},
                settings | {"methods": methods, "knn": variant.knn.model_dump()},
                _fitted_inputs(used, index, split, data),
                recipes=used,
                flavour="expansions",
                cells=len(grid),
                seconds=len(grid) * sum((r.seconds for r in used.values()), SECONDS_AN_EXPANSION),
            )


def _fitted_inputs(recipes: dict[str, Recipe], index: Job, split: Job, data: DataJobs) -> Inputs:
    after: Inputs = {"index": index, "split": split}
    for name, recipe in recipes.items():
        if recipe.needs == "attributes":
            after |= {"prepared": data.prepare, "attributes": data.binarize}
        if recipe.fit_once:
            after[f"model_{name}"] = Job(
                "train",
                split.names | {"method": name},
                after={"index": index},
                recipes={name: recipe},
            )
    return after
