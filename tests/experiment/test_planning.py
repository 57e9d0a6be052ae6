import json
import os
import re
import tomllib

import jsonschema
from hypothesis import given
from hypothesis import strategies as st

from firstrate.experiment import bundle
from firstrate.experiment.config_reference import generated_files
from firstrate.experiment.configs import read_config
from firstrate.experiment.planning import resources
from firstrate.experiment.planning.sharding import read_sizes, spell_sizes


def test_the_reference_and_the_schema_match_the_models():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."


def test_the_schema_accepts_every_preset():
    schema = json.loads((bundle.ROOT / "workflow/schemas/config.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    assert all(validator.is_valid(read_config(file)) for file in bundle.presets().values())


@given(st.sets(st.integers(1, 10_000), min_size=1, max_size=300))
def test_sizes_survive_their_folder_names(sizes):
    names = spell_sizes(sorted(sizes))
    assert [size for name in names for size in read_sizes(name)] == sorted(sizes)
    assert max(map(len, names)) < 200


def finish(project, shards):
    for shard in shards:
        (project.folder / shard.entry).mkdir(parents=True)


def unfinished(project):
    shards = project.plan().studies["taste"].shards
    return [shard for shard in shards if not (project.folder / shard.entry).exists()]


def test_only_a_new_size_is_evaluated(project):
    finish(project, unfinished(project))
    project.set("studies.taste.shards", 2)
    assert unfinished(project) == []
    project.set("studies.taste.sizes", [1, 2])
    assert [shard.context["sizes"] for shard in unfinished(project)] == [[2]] * 4


def test_an_interrupted_family_keeps_its_finished_shards(project):
    shards = unfinished(project.set("studies.taste.shards", 3))
    finish(project, shards[:2])
    assert [shard.entry for shard in unfinished(project)] == [it.entry for it in shards[2:]]


def test_resources_follow_the_data_and_double_on_a_retry(project):
    plan = project.plan()
    shard = plan.studies["lists"].shards[0]
    card = project.folder / plan.datasets["mine"].prepare.entry / "card.json"
    card.parent.mkdir(parents=True)
    for need in (resources.megabytes, resources.minutes):
        card.write_text('{"whole": {"ratings": 1000, "items": 40}}')
        small = need(plan, shard, 1)
        card.write_text('{"whole": {"ratings": 100000000, "items": 17000}}')
        assert need(plan, shard, 1) > 2 * small
        assert need(plan, shard, 2) >= 2 * need(plan, shard, 1) - 1


def test_the_priors_memory_counts_the_attributes(project):
    plan = project.set("studies.taste.methods", ["bayes_prior"]).plan()
    jobs = plan.datasets["mine"]
    [prior] = (job for job in plan.jobs.values() if job.rule == "prior")
    before = resources.megabytes(plan, prior, 1)
    summary = project.folder / jobs.binarize.entry / "attributes.json"
    summary.parent.mkdir(parents=True)
    summary.write_text('{"items": 50000, "attributes": 10000, "mean_per_item": 1000}')
    assert resources.megabytes(plan, prior, 1) > before + 2000


def test_the_conda_environment_pins_every_dependency_as_make_does():
    project = tomllib.loads((bundle.ROOT / "pyproject.toml").read_text())["project"]
    conda = read_config(bundle.ROOT / "envs/conda.yaml")["dependencies"][-1]["pip"]
    assert set(conda) <= set((bundle.ROOT / "envs/requirements.txt").read_text().split())
    needed = {re.match(r"[\w-]+", dependency)[0] for dependency in project["dependencies"]}
    assert {pin.partition("==")[0] for pin in conda} == needed


def test_the_shards_of_all_users_follow_the_size_of_the_data(project):
    study = {"protocol": "arrivals", "dataset": "mine", "methods": ["newcomer"]}
    project.set("studies", {"live": study})
    assert len(project.plan().studies["live"].shards) == 4
    os.truncate(project.folder / "ratings.csv", 200_000_000)
    assert (count := len(project.plan().studies["live"].shards)) > 8
    # Each shard replays the log, so more shards for a longer log would cost its square.
    os.truncate(project.folder / "ratings.csv", 2_000_000_000)
    assert len(project.plan().studies["live"].shards) <= count + 4
