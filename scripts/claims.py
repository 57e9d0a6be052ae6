"""Judge the paper's claims."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.analysis.claims.study_claims import write_claims

    write_claims(task.results)
