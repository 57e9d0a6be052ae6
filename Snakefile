# Which recommender best serves a new user from their first few ratings?

from snakemake.utils import min_version

min_version("9.27.2")


report: "workflow/report/workflow.rst"


include: "workflow/rules/lookups.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/splits.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/run.smk"


rule all:
    """Run every study and write the report."""
    default_target: True
    input:
        LOOKUP.plan.targets,


rule catalogues:
    """Export each data set's catalogue file, for `firstrate recommend --catalogue`."""
    input:
        [job.published[0] for job in LOOKUP.plan.catalogues],
