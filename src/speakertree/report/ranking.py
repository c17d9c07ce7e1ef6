"""Which rows of a summary the page speaks about."""

import math

import pandas as pd

from speakertree.report.run import Row, Run


def best(rows: list[Row]) -> Row | None:
    """The row with the lowest WER, baselines aside. A tie goes to `recommended`, then to the earlier row."""
    rivals = [row for row in rows if row["system"] != row["against"] and not math.isnan(row["wer"])]
    return min(rivals, key=lambda row: (row["wer"], row["system"] != "recommended"), default=None)


def find(rows: list[Row], system: str) -> Row | None:
    return next((row for row in rows if row["system"] == system), None)


def split_by(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def featured(run: Run) -> Row | None:
    """The result to examine speaker by speaker and word by word: the nearest to what a new user would get."""
    for study in ("mllr", "curve", "selection", "baseline"):
        if rows := run.pooled(study):
            most_speech = [row for row in rows if row["seconds"] == rows[-1]["seconds"]]
            ours = [row for row in most_speech if row["system"] != "stock"] or most_speech
            return find(ours, "recommended") or best(ours) or ours[0]
    return None


def speaker_rows(run: Run, row: Row, system: str) -> pd.DataFrame:
    """A system's scores under the conditions of a summary row, indexed by speaker."""
    table = run.scores(f"{row['study']}/speakers")
    same = (table["adaptation_sessions"] == row["adaptation_sessions"]) & (table["seconds"] == row["seconds"])
    return table[same & (table["system"] == system)].set_index("speaker")
