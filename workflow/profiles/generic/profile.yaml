# Any scheduler, through the `cluster` extra. Copy this folder and put your own submit command here; this one is PBS's.
executor: cluster-generic
cluster-generic-submit-cmd: qsub -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=0:{resources.runtime}:00
cluster-generic-cancel-cmd: qdel
jobs: 100
retries: 2  # each retry asks for more memory and time
latency-wait: 60
max-threads: 2  # fits any node; training and the tree can use up to 8
