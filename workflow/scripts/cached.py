import sys

sys.path.append(snakemake.params.library)

from speakertree.pipeline.runner import run_cached

run_cached(snakemake.output[0], snakemake.log[0], snakemake.threads)
