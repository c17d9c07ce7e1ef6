"""The trained systems, their tuned weights and their held-out WER."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.pipeline.files import read_json


def run(out: Path, tuned: list[Path]) -> None:
    write_table(pd.DataFrame([read_json(folder / "system.json") for folder in tuned]), out / "acoustic_model.tsv")
