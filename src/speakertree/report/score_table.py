"""The table of WER, WERR and harm that every study shows."""

from speakertree.report.blocks import Interval, Table
from speakertree.report.ranking import best
from speakertree.report.run import Row
from speakertree.report.wording import MISSING, describe, harmed, interval, number, plural

GAIN_HEADER = ["WERR (%)", "95% interval", "Harmed"]


def score_table(name: str, caption: str, rows: list[Row]) -> Table:
    """Rows that share a baseline. The lowest WER is stressed, even if it is the baseline's."""
    lowest = min(row["wer"] for row in rows)
    first = best(rows) or rows[0]
    return Table(
        name,
        caption,
        ["System", "What it is", "WER (%)", "CER (%)", *GAIN_HEADER],
        [
            [row["system"], describe(row["system"]), number(row["wer"]), number(row["cer"]), *gain_cells(row)]
            for row in rows
        ],
        text_columns=2,
        note=f"{plural(first['words'], 'word')} scored for each system. WERR is against “{first['against']}”. "
        + resampling(first),
        strong=[index for index, row in enumerate(rows) if row["wer"] == lowest],
        intervals=[drawn_interval(row) for row in rows],
    )


def gain_cells(row: Row) -> list[str]:
    return [MISSING] * 3 if row["system"] == row["against"] else [number(row["werr"]), interval(row), harmed(row)]


def drawn_interval(row: Row) -> Interval | None:
    return None if row["system"] == row["against"] else (row["werr_low"], row["werr"], row["werr_high"])


def resampling(row: Row) -> str:
    if row["interval"] == "speakers":
        return "Intervals resample speakers."
    return "With fewer than five speakers, intervals resample utterances and hold for these speakers only."
