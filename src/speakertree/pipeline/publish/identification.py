"""Table 1 of the speaker-tree paper, and accuracy against seconds of test speech."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.pipeline.files import read_json

COLUMNS = ["fold", "speakers", "search", "accuracy", "gaussians_evaluated", "test_seconds"]


def run(out: Path, rows: Path | None) -> None:
    table = pd.DataFrame(read_json(rows) if rows else [], columns=COLUMNS)
    write_table(table, out / "identification" / "by_seconds.tsv")
    write_table(table.loc[table["test_seconds"] == "all", COLUMNS[:-1]], out / "identification" / "identification.tsv")
