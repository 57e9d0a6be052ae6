# Snakemake reads this unasked, through the link `profiles` beside the Snakefile. It overrules the
# user's own profiles, so it holds nothing that limits resources or that correct results depend on.
scheduler: greedy
# Fingerprints already cover settings, inputs and code.
rerun-triggers: mtime
# A killed run is finished by the same command. Our own lock ends with its process.
rerun-incomplete: true
nolock: true
