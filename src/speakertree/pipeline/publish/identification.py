"""Table 1 of the speaker-tree paper, and accuracy against seconds of test speech."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.pipeline.files import read_json

COLUMNS = ["fold", "speakers", "search", "accuracy", "gaussians_evaluated", "test_seconds"]
CONDITIONS = ["fold", "search", "test_seconds"]


def run(out: Path, shards: list[Path]) -> None:
    rows = sorted((row for shard in shards for row in read_json(shard)), key=lambda row: row[0])
    groups = pd.DataFrame(rows, columns=[*CONDITIONS, "right", "gaussians"]).groupby(CONDITIONS, sort=False)
    table = groups.agg(
        speakers=("right", "size"), accuracy=("right", "mean"), gaussians_evaluated=("gaussians", "mean")
    )
    table = table.assign(accuracy=100 * table["accuracy"]).round({"accuracy": 2, "gaussians_evaluated": 1})
    table = table.reset_index()[COLUMNS]
    write_table(table, out / "identification" / "by_seconds.tsv")
    write_table(table.loc[table["test_seconds"] == "all", COLUMNS[:-1]], out / "identification" / "identification.tsv")
