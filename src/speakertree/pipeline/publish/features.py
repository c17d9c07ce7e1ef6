"""Where each speaker's features are cached."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.pipeline.files import read_speech


def run(out: Path, speakers: dict[str, Path]) -> None:
    rows = []
    for speaker, features in speakers.items():
        speech = read_speech(features)
        rows.append((speaker, len(speech), len(speech.frames), int(speech.active.sum()), str(features)))
    table = pd.DataFrame(rows, columns=["speaker", "utterances", "frames", "speech_frames", "file"])
    write_table(table, out / "features.tsv")
