# A job's inputs, settings and resources, looked up in the plan by its rule and wildcards.

from firstrate.experiment.jobs import entry_pattern
from firstrate.experiment.planning import resources


wildcard_constraints:
    owner="[^/]+",
    entry="[^/]+",


def inputs_of(name):
    return lambda wildcards: LOOKUP.inputs(LOOKUP.job(name, wildcards))


# Snakemake does not track a parameter that takes `output`. The entry's name covers all of it.
def spec_of(name):
    return lambda wildcards, output: LOOKUP.job(name, wildcards).spec()


def megabytes_of(name):
    return lambda wildcards, attempt: resources.megabytes(
        LOOKUP.plan, LOOKUP.job(name, wildcards), attempt
    )


def minutes_of(name):
    return lambda wildcards, attempt: resources.minutes(
        LOOKUP.plan, LOOKUP.job(name, wildcards), attempt
    )


def longest_first(wildcards):
    return round(LOOKUP.job("evaluate", wildcards).seconds)


def publication(wildcards):
    return LOOKUP.publication(wildcards.path)


def deliveries(wildcards, output):
    return LOOKUP.deliveries(wildcards.path)
