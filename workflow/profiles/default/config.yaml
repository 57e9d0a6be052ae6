# Snakemake reads this unasked, through the link `profiles` beside the Snakefile.
cores: all
scheduler: greedy
# A killed run is finished by running the same command again.
rerun-incomplete: true
# The workflow takes a lock of its own, which ends with the process.
nolock: true
# Fingerprints already cover settings, inputs and code.
rerun-triggers: [mtime]
