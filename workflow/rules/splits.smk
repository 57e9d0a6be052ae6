rule split:
    """Draw the evaluation users and their folds."""
    input:
        unpack(inputs_of("split")),
    output:
        directory(entry_pattern("split")),
    log:
        "logs/split/{owner}/{entry}.log",
    benchmark:
        "logs/split/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("split"),
        runtime=minutes_of("split"),
    params:
        spec=spec_of("split"),
    script:
        "../../scripts/step.py"


rule order:
    """Reorder the training items by an asking strategy."""
    input:
        unpack(inputs_of("order")),
    output:
        directory(entry_pattern("order")),
    log:
        "logs/order/{owner}/{entry}.log",
    benchmark:
        "logs/order/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("order"),
        runtime=minutes_of("order"),
    params:
        spec=spec_of("order"),
    script:
        "../../scripts/step.py"


rule index:
    """Write a fold's training ratings, and the index that shards map."""
    input:
        unpack(inputs_of("index")),
    output:
        directory(entry_pattern("index")),
    log:
        "logs/index/{owner}/{entry}.log",
    benchmark:
        "logs/index/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("index"),
        runtime=minutes_of("index"),
    params:
        spec=spec_of("index"),
    script:
        "../../scripts/step.py"
