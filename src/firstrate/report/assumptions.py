"""What a score rests on: the data, the meaning of "liked", and who and what was counted."""

from collections.abc import Iterator

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import EMPTY, Study
from firstrate.report.wording import counted, listed, names, show


def setting(study: Study, variant: str) -> str:
    data, methods = study.data(variant), counted(len(study.methods), "method")
    users, where = counted(data["users"], "user"), data["card"].get("title") or data["dataset"]
    return f"{study.about['title']}, with {methods} and {users} of {where}."


def sentences(scores: Scores, variant: str, method: str | None) -> Iterator[str]:
    study, metric, data = scores.study, scores.study.main_metric, scores.study.data(variant)
    yield f"{metric.title} ({metric.better}). {metric.summary}"
    if data["is_events"]:
        yield _liked_events(study, data["dataset"])
    elif study.makes_lists:
        top = data["card"]["scale"]["max"]
        yield f"“Liked” means a rating of at least {data['relevant_rating']:g} out of {top:g}."
    if EMPTY in scores.metrics and method:
        yield _empty_lists(scores, variant, method)
    yield _sources_of_chance(study)
    if study.setting("test", variant) == "later" and scores.sizes[1:]:
        others = ", and each size has other users" if data["counts"] else ""
        yield (
            f"An item that was shown is no longer there to find{others}, so a score can fall as "
            f"{study.size_symbol} grows."
        )
    if (counts := data["counts"]) and counts["relevant"]:
        new, same_time = (
            f"{counts[key]:,} ({counts[key] / counts['relevant']:.1%})"
            for key in ("relevant_new", "relevant_same_time")
        )
        yield (
            f"Of the {counted(counts['relevant'], 'item')} that users liked after their first "
            f"{scores.sizes[-1]}, {new} were unknown at the last fit before their arrival, and "
            f"{same_time} came at the same time as the last of those, as in a basket or an import."
        )
    edges = [row for row in study.rows("tuning.csv", variant) if row["at_edge"].lower() == "true"]
    if methods := list(dict.fromkeys(row["method"] for row in edges)):
        yield f"A tuned value lies at the edge of its range for {names(methods)}."
    if study.private and (data["attributes"] or {}).get("kind") == "genome":
        yield "The Tag Genome is partly learned from ratings, so private methods draw on them too."


def _sources_of_chance(study: Study) -> str:
    covered = "Intervals and tests cover which users happened to be evaluated"
    if not study.makes_lists:
        return f"{covered}. Each user has fits of their own, so their luck is covered too."
    if study.fits_vary_by is None:
        return (
            f"{covered}, but not the luck of the one fit that served them all. With several "
            "`folds`, they would."
        )
    kind = "period" if study.shows("periods") else study.fits_vary_by
    count = counted(study.setting(f"{study.fits_vary_by}s"), kind)
    return (
        f"{covered}, and how results vary between the {count}, each of which has its own tuning "
        "and fit. Few fits make wide intervals."
    )


def _liked_events(study: Study, dataset: str) -> str:
    """Only the first data set's settings are on record, and none from a Python call."""
    settings = study.facts["dataset_settings"] if dataset == study.facts["dataset"] else {}
    if not settings:
        return "“Liked” means any event, unless the data set's `liked` setting chooses some."
    if columns := list(settings["liked"] or ()):
        return f"“Liked” means an event that the config chooses by its {listed(columns)}."
    return "“Liked” means any event."


def _empty_lists(scores: Scores, variant: str, method: str) -> str:
    shares = dict(zip(scores.methods, average(scores.at(variant, metric=EMPTY)), strict=True))
    worst = max(shares, key=shares.__getitem__)
    if not shares[worst]:
        return "No method gave an empty list."
    found = f"Of the lists of `{method}`, {show(shares[method], 'share')} were empty"
    if worst == method:
        return f"{found}."
    return f"{found}; `{worst}` had the most, {show(shares[worst], 'share')}."
