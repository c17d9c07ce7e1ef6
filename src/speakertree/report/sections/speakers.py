"""Who gains and who loses, speaker by speaker and by age and gender."""

import pandas as pd

from speakertree.report import charts
from speakertree.report.blocks import Block, Figure, Section, Table
from speakertree.report.canvas import to_svg
from speakertree.report.groups import group_speakers
from speakertree.report.ranking import featured, speaker_rows
from speakertree.report.run import Run
from speakertree.report.wording import number, plural


def section(run: Run) -> Section | None:
    if (row := featured(run)) is None:
        return None
    system, against = row["system"], row["against"]
    after, before = speaker_rows(run, row, system), speaker_rows(run, row, against)
    compared = system != against and after.index.isin(before.index).all()
    scores = {against: before.loc[after.index], system: after} if compared else {system: after}
    blocks: list[Block] = []
    if compared:
        blocks.append(f"“{system}” against “{against}”, in the {row['study']} study. {_tally(scores[against], after)}")
        axes = charts.speaker_changes(scores[against]["wer"], after["wer"], against)
        caption = f"Each speaker's WER, from “{against}” (ring) to “{system}” (triangle)."
        blocks.append(Figure("speakers", caption, to_svg(axes, run.facts["synthetic"])))
    header = ["Words", *(f"WER (%), {name}" for name in scores), *["WERR (%)"] * bool(compared)]
    attributes = run.attributes.reindex(after.index, fill_value="")
    grouped = [
        [str(name), label, str(len(members)), *_pooled(scores, members)]
        for name in attributes
        for label, members in group_speakers(attributes[name]).items()
    ]
    if grouped:
        note = "Errors are pooled within each group. A group of few speakers says little about others like them."
        blocks.append(Table("groups", "WER by group", ["Attribute", "Group", "Speakers", *header], grouped, 2, note))
    columns = [after["words"].map("{:,.0f}".format), *(table["wer"].map(number) for table in scores.values())]
    columns += [after["werr"].map(number)] * bool(compared)
    each = [list(cells) for cells in zip(after.index, *columns, strict=True)]
    blocks.append(Table("speakers", "WER by speaker", ["Speaker", *header], each, folded=bool(compared)))
    return Section("speakers", "Who gains and who loses", blocks)


def _tally(before: pd.DataFrame, after: pd.DataFrame) -> str:
    rise = (after["wer"] - before["wer"]).dropna()
    text = f"Of {plural(len(rise), 'speaker')}: {(rise < 0).sum()} better, {(rise == 0).sum()} the same"
    text += f", {(rise > 0).sum()} worse."
    for kind, size in (("gain", -rise), ("loss", rise)):
        if (size > 0).any():
            speaker = str(size.idxmax())
            wers = f"{number(before['wer'][speaker])}% to {number(after['wer'][speaker])}%"
            text += f" The largest {kind} is that of “{speaker}”, from {wers}."
    return text


def _pooled(scores: dict[str, pd.DataFrame], speakers: list[str]) -> list[str]:
    """Words, each system's WER, and the WERR if there are two."""
    totals = [table.loc[speakers, ["words", "errors"]].sum().tolist() for table in scores.values()]
    cells = [number(totals[-1][0], 0), *(number(100 * errors / words if words else None) for words, errors in totals)]
    if len(totals) == 2:
        (_, before), (_, after) = totals
        cells.append(number(100 * (before - after) / before if before else None))
    return cells
