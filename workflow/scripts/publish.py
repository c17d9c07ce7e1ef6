import sys

sys.path.append(snakemake.params.library)

from speakertree.pipeline.runner import run_publisher

run_publisher(snakemake.input[0], snakemake.output, snakemake.log[0], snakemake.threads)
