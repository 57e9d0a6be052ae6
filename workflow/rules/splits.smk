rule split:
    """Draw the evaluation users and their folds."""
    input:
        unpack(inputs_of("split")),
    output:
        OUTPUT["split"],
    log:
        "logs/split/{study}-{key}.log",
    benchmark:
        "logs/split/{study}-{key}.tsv"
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
        OUTPUT["order"],
    log:
        "logs/order/{study}-{strategy}-{key}.log",
    benchmark:
        "logs/order/{study}-{strategy}-{key}.tsv"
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
        directory(OUTPUT["index"]),
    log:
        "logs/index/{study}-{fold}-{key}.log",
    benchmark:
        "logs/index/{study}-{fold}-{key}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("index"),
        runtime=minutes_of("index"),
    params:
        spec=spec_of("index"),
    script:
        "../../scripts/step.py"
