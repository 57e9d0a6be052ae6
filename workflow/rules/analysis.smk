rule summarise:
    """Give each mean its interval."""
    input:
        unpack(inputs_of("summarise")),
    output:
        report(
            OUTPUT["summarise"],
            caption="../report/summary.rst",
            category="{study}",
            subcategory="Summary",
        ),
    log:
        "logs/summarise/{study}.log",
    benchmark:
        "logs/summarise/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("summarise"),
        runtime=minutes_of("summarise"),
    params:
        spec=spec_of("summarise"),
    script:
        "../../scripts/summarise.py"


rule test:
    """Test each method against the baselines."""
    input:
        unpack(inputs_of("test")),
    output:
        OUTPUT["test"],
    log:
        "logs/test/{study}.log",
    benchmark:
        "logs/test/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("test"),
        runtime=minutes_of("test"),
    params:
        spec=spec_of("test"),
    script:
        "../../scripts/test.py"


rule claims:
    """Judge the paper's claims."""
    input:
        unpack(inputs_of("claims")),
    output:
        OUTPUT["claims"],
    log:
        "logs/claims/{study}.log",
    benchmark:
        "logs/claims/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("claims"),
        runtime=minutes_of("claims"),
    params:
        spec=spec_of("claims"),
    script:
        "../../scripts/claims.py"
