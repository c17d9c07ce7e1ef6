"""Whisper's own transcripts against our best, on the same utterances."""

from typing import NamedTuple

from speakertree.report.ranking import find
from speakertree.report.run import Run
from speakertree.report.wording import number, speech_amount


class Contest(NamedTuple):
    system: str
    ours: float  # WER
    stock: float


def closest_contest(run: Run) -> Contest | None:
    """The row of any study that does best against stock. Adapted rows are scored on only part of the speech."""
    if find(run.pooled("baseline"), "stock") is None:
        return None
    counted = run.counted_hypotheses
    is_stock = counted["system"] == "stock"
    theirs = counted[is_stock].set_index("utterance")["errors"]
    ours = counted[~is_stock].assign(stock=lambda rows: rows["utterance"].map(theirs)).dropna(subset="stock")
    totals = ours.groupby(["study", "system", "seconds"], sort=False)[["errors", "stock", "words"]].sum()
    contests = [
        Contest(
            f"“{row['system']}”" + (f" at {speech_amount(row['seconds'])}" if row["seconds"] else ""),
            100 * row["errors"] / row["words"],
            100 * row["stock"] / row["words"],
        )
        for row in totals.reset_index().to_dict("records")
    ]
    return min(contests, key=lambda contest: contest.ours - contest.stock, default=None)


def verdict(run: Run, contest: Contest) -> str:
    name, ours, stock = run.facts["frontend"], number(contest.ours, unit="%"), number(contest.stock, unit="%")
    if contest.stock < contest.ours:
        return (
            f"{name}, as it comes, beats everything trained here: a WER of {stock} against {ours} for {contest.system}."
        )
    return f"{name}, as it comes, has a WER of {stock} on the utterances where {contest.system} has {ours}."
