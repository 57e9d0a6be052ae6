# A job's inputs, settings and resources, looked up in the plan by its rule and wildcards.

from firstrate.experiment.planning import resources
from firstrate.experiment.planning.paths import OUTPUT, SECOND_OUTPUT


def inputs_of(name):
    return lambda wildcards: STEERING.inputs(name, wildcards)


def spec_of(name):
    return lambda wildcards: PLAN.spec(PLAN.job(name, wildcards))


def megabytes_of(name):
    return lambda wildcards, attempt: resources.megabytes(PLAN, PLAN.job(name, wildcards), attempt)


def minutes_of(name):
    return lambda wildcards, attempt: resources.minutes(PLAN, PLAN.job(name, wildcards), attempt)


def longest_first(wildcards):
    return round(PLAN.job("evaluate", wildcards).seconds)
