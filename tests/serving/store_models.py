"""Write the model files that later releases must open: python tests/serving/store_models.py

They go into the folder of the present format version. Those of a released version never change.
"""

import json
import runpy
from pathlib import Path

import firstrate
from firstrate.methods.registry import METHODS, STRATEGIES
from firstrate.serving.storage.model_file import VERSION

# By path, since outside pytest an installed package may have the name `tests`.
WORLDS = runpy.run_path(str(Path(__file__).with_name("worlds.py")))
STORED = Path(__file__).parent / "stored"
PEOPLE = [{}, {"0": 9, "2": 10, "1": 2, "5": None}]


def films(users):
    ratings = WORLDS["film_ratings"](users, 16)
    ratings["half"] = ratings["user"].str[-1].astype(int) % 2
    return WORLDS["load_films"](ratings, items=WORLDS["film_items"](16), context="half")


def small_models():
    """Between them they hold every kind of state that a built-in method or strategy has."""
    data = films(30)
    names = {name: name for name, it in METHODS.items() if it.kind == "recommender"}
    names["fixed_list"] = {"class": "fixed_list", "params": {"items": [3, 1, 2]}}
    names |= {"bayes_prior": "bayes_prior", "expansion": "(cb2|mr2)>ig2"}
    models = {
        file: firstrate.fit(name, data, cores=1, trials=0, given=[0, 3], ask=[])
        for file, name in names.items()
    }
    models["ease_by_users"] = firstrate.fit("ease", films(4), cores=1, trials=0, ask=[])
    return models | {"strategies": firstrate.fit("popular", data, cores=1, ask=[*STRATEGIES])}


def served(model):
    context = dict.fromkeys(model.reading.get("context", ()), 1)
    lists = [model.recommend(answers, 16, context=context) for answers in PEOPLE]
    return {
        "scores": [dict(zip(it["item"], it["score"], strict=True)) for it in lists],
        "questions": [[*model.questions(PEOPLE[1], 3, name)["item"]] for name in model.strategies],
    }


if __name__ == "__main__":
    folder, models = STORED / f"version-{VERSION}", small_models()
    for name, model in models.items():
        model.save(folder / f"{name}.model")
    expected = {name: served(model) for name, model in models.items()}
    lines = (f"{json.dumps(name)}: {json.dumps(it)}" for name, it in expected.items())
    (folder / "served.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
