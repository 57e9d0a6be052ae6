"""Our choices where a paper is silent, as they stand in one study."""

from firstrate.analysis.study import Study


def _values(study: Study, key: str) -> str:
    return " or ".join(dict.fromkeys(str(study.setting(key, v)) for v in study.variants))


def choices(study: Study) -> list[str]:
    return {"hypercube": _content, "hope": _given_n}[study.paper](study) if study.paper else []


def _content(study: Study) -> list[str]:
    rounding = {"True": "rounded to the rating grid, halves up, and", "False": "not rounded, only"}
    how = rounding.get(_values(study, "round_predictions"), "rounded or not, by variant, and")
    found = [
        "Training sets are nested: a larger one holds every smaller one. Their items are asked "
        f"for in {_values(study, 'ask')} order.",
        f"Predictions are {how} clipped to the scale.",
        "`nb` is Bernoulli naive Bayes over the rating levels. It and `rf`, `svr`, `dt` and `nn` "
        "run at scikit-learn's defaults.",
        f"Solver: {_values(study, 'solver')}. Among equally good vertices, fast steers towards "
        "the user's shrunken mean and then follows the seed; scip takes the one that it finds.",
        "The paper's “f-tests and t-tests” are read as an uncorrected paired t-test over users.",
    ]
    if study.attribute_kind == "genome":
        threshold = study.facts["dataset_settings"]["attributes"]["threshold"]
        found.append(f"A film has a Tag Genome attribute from a relevance of {threshold}.")
    return found


def _given_n(study: Study) -> list[str]:
    found = [
        f"The kNN's similarity is {_values(study, 'knn.similarity')} and its scoring is "
        f"{_values(study, 'knn.scoring')}. The default, pearson with mean, was chosen after seeing "
        "that it gives scores of the published order of magnitude.",
        "A user's shown ratings are nested: a larger N holds every smaller one.",
        "Evaluation users are never anyone's neighbours.",
        "LN ranks by the same global item similarity as IG. LC's similarity comes from products "
        "of the neighbours' ratings.",
        "Ties among neighbours and among items are broken by the seed.",
        "The paper's one-sided t-test is read as paired.",
    ]
    if sample := study.facts["dataset_settings"].get("sample_items"):
        found.append(
            f"The {sample:,} items are drawn by the seed; the paper's list is unpublished."
        )
    return found
