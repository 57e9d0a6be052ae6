rule summarise:
    """Give each mean its interval."""
    input:
        unpack(inputs_of("summarise")),
    output:
        report(
            directory(entry_pattern("summarise")),
            patterns=["results/{owner}/{table}.csv"],
            caption="../report/summary.rst",
            category="{owner}",
            subcategory="Summary",
        ),
    log:
        "logs/summarise/{owner}/{entry}.log",
    benchmark:
        "logs/summarise/{owner}/{entry}.tsv"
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
        directory(entry_pattern("test")),
    log:
        "logs/test/{owner}/{entry}.log",
    benchmark:
        "logs/test/{owner}/{entry}.tsv"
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
        directory(entry_pattern("claims")),
    log:
        "logs/claims/{owner}/{entry}.log",
    benchmark:
        "logs/claims/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("claims"),
        runtime=minutes_of("claims"),
    params:
        spec=spec_of("claims"),
    script:
        "../../scripts/claims.py"
