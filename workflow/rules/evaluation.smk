rule train:
    """Fit a collaborative method once for all of a fold's shards."""
    input:
        unpack(inputs_of("train")),
    output:
        directory(entry_pattern("train")),
    log:
        "logs/train/{owner}/{entry}.log",
    benchmark:
        "logs/train/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("train"),
        runtime=minutes_of("train"),
    params:
        spec=spec_of("train"),
    script:
        "../../scripts/step.py"


rule evaluate:
    """Score one family of methods on one block of users."""
    input:
        unpack(inputs_of("evaluate")),
    output:
        directory(entry_pattern("evaluate")),
    log:
        "logs/evaluate/{owner}/{entry}.log",
    benchmark:
        "logs/evaluate/{owner}/{entry}.tsv"
    priority: longest_first
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("evaluate"),
        runtime=minutes_of("evaluate"),
    params:
        spec=spec_of("evaluate"),
    script:
        "../../scripts/step.py"


rule gather:
    """Join the shards into the scores and the fits."""
    input:
        unpack(inputs_of("gather")),
    output:
        directory(entry_pattern("gather")),
    log:
        "logs/gather/{owner}/{entry}.log",
    benchmark:
        "logs/gather/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("gather"),
        runtime=minutes_of("gather"),
    params:
        spec=spec_of("gather"),
    script:
        "../../scripts/gather.py"


rule predictions:
    """Join the shards' predictions."""
    input:
        unpack(inputs_of("predictions")),
    output:
        directory(entry_pattern("predictions")),
    log:
        "logs/predictions/{owner}/{entry}.log",
    benchmark:
        "logs/predictions/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("predictions"),
        runtime=minutes_of("predictions"),
    params:
        spec=spec_of("predictions"),
    script:
        "../../scripts/predictions.py"


rule describe:
    """Record the users and the provenance."""
    input:
        unpack(inputs_of("describe")),
    output:
        directory(entry_pattern("describe")),
    log:
        "logs/describe/{owner}/{entry}.log",
    benchmark:
        "logs/describe/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("describe"),
        runtime=minutes_of("describe"),
    params:
        spec=spec_of("describe"),
    script:
        "../../scripts/describe.py"
