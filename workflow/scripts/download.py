import sys
from pathlib import Path

sys.path.append(snakemake.params.library)

from speakertree.corpus.download import download
from speakertree.corpus.settings import Download
from speakertree.pipeline.runner import reporting

reporting(snakemake.log[0], lambda: download(Download(**snakemake.params.download), Path(snakemake.output[0])))
