rule tables:
    """Write the tables as CSV and LaTeX."""
    input:
        unpack(inputs_of("tables")),
    output:
        report(
            directory(entry_pattern("tables")),
            patterns=[
                "reports/studies/{owner}/tables/{table}.csv",
                "reports/studies/{owner}/tables/{table}.tex",
            ],
            caption="../report/tables.rst",
            category="{owner}",
            subcategory="Tables",
        ),
    log:
        "logs/tables/{owner}/{entry}.log",
    benchmark:
        "logs/tables/{owner}/{entry}.tsv"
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
            directory(entry_pattern("plot")),
            patterns=[
                "reports/studies/{owner}/figures/{figure}.svg",
                "reports/studies/{owner}/figures/{figure}.pdf",
            ],
            caption="../report/figures.rst",
            category="{owner}",
            subcategory="Figures",
        ),
    log:
        "logs/plot/{owner}/{entry}.log",
    benchmark:
        "logs/plot/{owner}/{entry}.tsv"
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
        directory(entry_pattern("card")),
    log:
        "logs/card/{owner}/{entry}.log",
    benchmark:
        "logs/card/{owner}/{entry}.tsv"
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
        directory(entry_pattern("report")),
    log:
        "logs/report/{owner}/{entry}.log",
    benchmark:
        "logs/report/{owner}/{entry}.tsv"
    conda:
        "../../envs/conda.yaml"
    resources:
        mem_mb=megabytes_of("report"),
        runtime=minutes_of("report"),
    params:
        spec=spec_of("report"),
    script:
        "../../scripts/report.py"
