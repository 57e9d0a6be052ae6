# Snakemake reads this unasked, through the link `profiles` beside the Snakefile. It overrules the
# user's own profiles, so it holds nothing that limits resources or that correct results depend on.
scheduler: greedy
