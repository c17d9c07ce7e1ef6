# Snakemake loads this on every run.
rerun-incomplete: true  # after a kill, redo the jobs that were under way
scheduler: greedy  # starts at once, where the default solves an integer program before each job
