rule train:
    """Fit a collaborative method once for all of a fold's shards."""
    input:
        unpack(inputs_of("train")),
    output:
        OUTPUT["train"],
    log:
        "logs/train/{study}-{method}-{key}.log",
    benchmark:
        "logs/train/{study}-{method}-{key}.tsv"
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
        OUTPUT["evaluate"],
    log:
        "logs/evaluate/{study}/{family}-{key}/{sizes}-{shard}-of-{shards}.log",
    benchmark:
        "logs/evaluate/{study}/{family}-{key}/{sizes}-{shard}-of-{shards}.tsv"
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
        OUTPUT["gather"],
        fits=SECOND_OUTPUT["gather"],
    log:
        "logs/gather/{study}.log",
    benchmark:
        "logs/gather/{study}.tsv"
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
        OUTPUT["predictions"],
    log:
        "logs/predictions/{study}.log",
    benchmark:
        "logs/predictions/{study}.tsv"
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
        OUTPUT["describe"],
        users=SECOND_OUTPUT["describe"],
    log:
        "logs/describe/{study}.log",
    benchmark:
        "logs/describe/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("describe"),
        runtime=minutes_of("describe"),
    params:
        spec=spec_of("describe"),
    script:
        "../../scripts/describe.py"
