# A job's inputs, settings and resources, looked up in the plan by its rule and wildcards.

from firstrate.experiment.planning import resources
from firstrate.experiment.planning.freshness import Freshness
from firstrate.experiment.planning.paths import OUTPUT, SECOND_OUTPUT, STAMP


def is_forced(output):
    path, dag = str(locate(output)), workflow.dag
    return path in dag.forcefiles or any(forced.is_producer(path) for forced in dag.forcerules)


FRESHNESS = Freshness(locate, is_forced)


def undated(paths):
    if isinstance(paths, str):
        return ancient(paths) if locate(paths).exists() else None
    return [path for path in map(undated, paths) if path]


def inputs_of(name):
    """Snakemake goes by dates and sees no imported module, so fingerprints overrule it."""

    def inputs(wildcards):
        job = or_exit(lambda: PLAN.job(name, wildcards))
        if job.stamp and FRESHNESS.is_outdated(job):
            workflow.dag.forcefiles.add(str(locate(job.output)))
        files = {"files": [ancient(str(file)) for file in job.files]}
        if not FRESHNESS.is_done(job):
            return job.inputs | files
        # No new date on an input, and no deleted one, may run a finished job again.
        kept = {key: undated(paths) for key, paths in job.inputs.items()}
        return {key: paths for key, paths in kept.items() if paths} | files

    return inputs


def spec_of(name):
    def spec(wildcards):
        job = PLAN.job(name, wildcards)
        return job.spec(PLAN.superseded(job))

    return spec


def script_of(name):
    return lambda wildcards: PLAN.job(name, wildcards).script


def megabytes_of(name):
    return lambda wildcards, attempt: resources.megabytes(PLAN, PLAN.job(name, wildcards), attempt)


def minutes_of(name):
    return lambda wildcards, attempt: resources.minutes(PLAN, PLAN.job(name, wildcards), attempt)


def longest_first(wildcards):
    return round(PLAN.job("evaluate", wildcards).seconds)
