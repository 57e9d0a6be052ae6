# Which recommender best serves a new user from their first few ratings?

from snakemake.utils import min_version

min_version("9.27.2")


report: "workflow/report/workflow.rst"


include: "workflow/rules/plan.smk"
include: "workflow/rules/lookups.smk"
include: "workflow/rules/run.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/splits.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"


rule all:
    """Run every study and write the report."""
    default_target: True
    input:
        PLAN.report.output,
        [job.output for job in PLAN.report.parents],


rule catalogues:
    """Export each data set's catalogue file, for `firstrate recommend --catalogue`."""
    input:
        [job.output for job in PLAN.catalogues],
