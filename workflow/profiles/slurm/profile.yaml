# Needs the `cluster` extra. Add your site's names with --default-resources slurm_partition=NAME slurm_account=NAME.
executor: slurm
jobs: 100
retries: 2  # each retry asks for more memory and time
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
max-threads: 2  # fits any node; training and the tree can use up to 8
slurm-status-command: squeue  # works with and without accounting
