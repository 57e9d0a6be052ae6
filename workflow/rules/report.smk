rule tables:
    """Write the tables as CSV and LaTeX."""
    input:
        unpack(inputs_of("tables")),
    output:
        report(
            directory(OUTPUT["tables"]),
            patterns=["{table}.csv", "{table}.tex"],
            caption="../report/tables.rst",
            category="{study}",
            subcategory="Tables",
        ),
    log:
        "logs/tables/{study}.log",
    benchmark:
        "logs/tables/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("tables"),
        runtime=minutes_of("tables"),
    params:
        spec=spec_of("tables"),
    script:
        "../../scripts/tables.py"


rule plot:
    """Draw the figures."""
    input:
        unpack(inputs_of("plot")),
    output:
        report(
            directory(OUTPUT["plot"]),
            patterns=["{figure}.svg", "{figure}.pdf"],
            caption="../report/figures.rst",
            category="{study}",
            subcategory="Figures",
        ),
    log:
        "logs/plot/{study}.log",
    benchmark:
        "logs/plot/{study}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("plot"),
        runtime=minutes_of("plot"),
    params:
        spec=spec_of("plot"),
    script:
        "../../scripts/plot.py"


rule card:
    """Make a data set's card."""
    input:
        unpack(inputs_of("card")),
    output:
        directory(OUTPUT["card"]),
    log:
        "logs/card/{dataset}.log",
    benchmark:
        "logs/card/{dataset}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("card"),
        runtime=minutes_of("card"),
    params:
        spec=spec_of("card"),
    script:
        "../../scripts/card.py"


rule report:
    """Write the pages."""
    input:
        unpack(inputs_of("report")),
    output:
        OUTPUT["report"],
        pages=directory(SECOND_OUTPUT["report"]),
    log:
        "logs/report/pages.log",
    benchmark:
        "logs/report/pages.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("report"),
        runtime=minutes_of("report"),
    params:
        spec=spec_of("report"),
    script:
        "../../scripts/report.py"
