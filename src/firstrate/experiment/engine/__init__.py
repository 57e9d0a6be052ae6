"""All use of Snakemake's Python interface."""
