localrules:
    fetch,


rule fetch:
    """Download a release, on the submitting machine: compute nodes are often offline."""
    input:
        unpack(inputs_of("fetch")),
    output:
        OUTPUT["fetch"],
    log:
        "logs/fetch/{key}-{filename}.log",
    benchmark:
        "logs/fetch/{key}-{filename}.tsv"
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
        directory(OUTPUT["prepare"]),
    log:
        "logs/prepare/{dataset}-{key}.log",
    benchmark:
        "logs/prepare/{dataset}-{key}.tsv"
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
        directory(OUTPUT["binarize"]),
    log:
        "logs/binarize/{dataset}-{key}.log",
    benchmark:
        "logs/binarize/{dataset}-{key}.tsv"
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
        OUTPUT["prior"],
    log:
        "logs/prior/{dataset}-{key}.log",
    benchmark:
        "logs/prior/{dataset}-{key}.tsv"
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
        OUTPUT["catalogue"],
    log:
        "logs/catalogue/{dataset}.log",
    benchmark:
        "logs/catalogue/{dataset}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("catalogue"),
        runtime=minutes_of("catalogue"),
    params:
        spec=spec_of("catalogue"),
    script:
        "../../scripts/catalogue.py"
