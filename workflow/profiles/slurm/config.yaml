# firstrate run --profile slurm
# Name your partition or account with --default-resources slurm_partition=NAME slurm_account=NAME.
executor: slurm
jobs: 100
# Each retry asks for twice the memory and twice the time.
retries: 2
latency-wait: 60
keep-going: true
