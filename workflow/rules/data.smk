rule fetch:
    """Download a release, on the submitting machine: compute nodes are often offline."""
    input:
        unpack(inputs_of("fetch")),
    output:
        directory(entry_pattern("fetch")),
    log:
        "logs/fetch/{owner}/{entry}.log",
    benchmark:
        "logs/fetch/{owner}/{entry}.tsv"
    localrule: True
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("fetch"),
        runtime=minutes_of("fetch"),
    params:
        spec=spec_of("fetch"),
    script:
        "../../scripts/fetch.py"


rule prepare:
    """Read ratings and items into Parquet."""
    input:
        unpack(inputs_of("prepare")),
    output:
        directory(entry_pattern("prepare")),
    log:
        "logs/prepare/{owner}/{entry}.log",
    benchmark:
        "logs/prepare/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    threads: 2
    resources:
        mem_mb=megabytes_of("prepare"),
        runtime=minutes_of("prepare"),
    params:
        spec=spec_of("prepare"),
    script:
        "../../scripts/prepare.py"


rule binarize:
    """Turn item descriptions into binary attributes."""
    input:
        unpack(inputs_of("binarize")),
    output:
        directory(entry_pattern("binarize")),
    log:
        "logs/binarize/{owner}/{entry}.log",
    benchmark:
        "logs/binarize/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("binarize"),
        runtime=minutes_of("binarize"),
    params:
        spec=spec_of("binarize"),
    script:
        "../../scripts/binarize.py"


rule prior:
    """Learn aggregates of other users' ratings, cross-fitted."""
    input:
        unpack(inputs_of("prior")),
    output:
        directory(entry_pattern("prior")),
    log:
        "logs/prior/{owner}/{entry}.log",
    benchmark:
        "logs/prior/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("prior"),
        runtime=minutes_of("prior"),
    params:
        spec=spec_of("prior"),
    script:
        "../../scripts/step.py"


rule catalogue:
    """Export items, attributes and aggregates, with no user's ratings."""
    input:
        unpack(inputs_of("catalogue")),
    output:
        directory(entry_pattern("catalogue")),
    log:
        "logs/catalogue/{owner}/{entry}.log",
    benchmark:
        "logs/catalogue/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("catalogue"),
        runtime=minutes_of("catalogue"),
    params:
        spec=spec_of("catalogue"),
    script:
        "../../scripts/catalogue.py"
