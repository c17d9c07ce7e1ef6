"""Where speech was found. An utterance with none has a row without times."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.frontend.speech import FRAMES_PER_SECOND, bounds_of, runs
from speakertree.pipeline.files import read_speech


def run(out: Path, speakers: dict[str, Path]) -> None:
    rows = []
    for speaker, features in speakers.items():
        speech = read_speech(features)
        for name, (first, end) in zip(speech.ids, bounds_of(speech.offsets), strict=True):
            stretches = (runs(speech.active[first:end]) / FRAMES_PER_SECOND).tolist() or [(None, None)]
            rows += [(speaker, name, *stretch) for stretch in stretches]
    write_table(pd.DataFrame(rows, columns=["speaker", "utterance", "start", "end"]), out / "vad.tsv")
