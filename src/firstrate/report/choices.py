"""Our choices where a paper is silent, as far as they bear on one study."""

from collections.abc import Iterator

from firstrate.analysis.study import Study


def _values(study: Study, key: str) -> str:
    return " or ".join(dict.fromkeys(str(study.setting(key, v)) for v in study.variants))


def choices(study: Study) -> list[str]:
    return list({"hypercube": _hypercube, "hope": _hope}[study.paper](study)) if study.paper else []


def _hypercube(study: Study) -> Iterator[str]:
    rounding = {"True": "rounded to the rating grid, halves up, and", "False": "not rounded, only"}
    how = rounding.get(_values(study, "round_predictions"), "rounded or not, by variant, and")
    yield (
        "Training sets are nested: a larger one holds every smaller one. Their items are asked "
        f"for in {_values(study, 'ask')} order."
    )
    yield f"Predictions are {how} clipped to the scale."
    if study.with_role("baseline"):
        yield (
            "`nb` is Bernoulli naive Bayes over the rating levels. It and `rf`, `svr`, `dt` and "
            "`nn` run at scikit-learn's defaults."
        )
    if study.with_role("paper"):
        yield (
            f"Solver: {_values(study, 'solver')}. Among equally good vertices, fast steers towards "
            "the user's shrunken mean and then follows the seed; scip takes the one that it finds."
        )
    yield "The paper's “f-tests and t-tests” are read as an uncorrected paired t-test over users."
    if study.attribute_kind == "genome":
        threshold = study.facts["dataset_settings"]["attributes"]["threshold"]
        yield f"A film has a Tag Genome attribute from a relevance of {threshold}."


def _hope(study: Study) -> Iterator[str]:
    expands = any(method["expression"] for method in study.facts["methods"])
    if expands or "knn" in study.named:
        yield (
            f"The kNN's similarity is {_values(study, 'knn.similarity')} and its scoring is "
            f"{_values(study, 'knn.scoring')}. The default, pearson with mean, was chosen after "
            "seeing that it gives scores of the published order of magnitude."
        )
    yield "A user's shown ratings are nested: a larger N holds every smaller one."
    yield "Evaluation users are never anyone's neighbours."
    if expands:
        yield (
            "LN ranks by the same global item similarity as IG. LC's similarity comes from "
            "products of the neighbours' ratings."
        )
    yield "Ties among neighbours and among items are broken by the seed."
    yield "The paper's one-sided t-test is read as paired."
    if sample := study.facts["dataset_settings"].get("sample_items"):
        yield f"The {sample:,} items are drawn by the seed; the paper's list is unpublished."
