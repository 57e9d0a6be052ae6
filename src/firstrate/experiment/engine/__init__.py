"""All that firstrate knows of Snakemake beyond its documented Snakefile syntax."""
