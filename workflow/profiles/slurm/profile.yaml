# Needs the `cluster` extra. Add your site's names with --default-resources slurm_partition=NAME slurm_account=NAME.
executor: slurm
jobs: 100
retries: 2  # each retry asks for more memory and time
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
