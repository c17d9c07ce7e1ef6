"""The opening: what the results say, in plain words."""

import math

from speakertree.report.blocks import Block, Finding, Section, Table
from speakertree.report.ranking import best, featured, find, split_by
from speakertree.report.run import Row, Run
from speakertree.report.score_table import GAIN_HEADER, drawn_interval, gain_cells, resampling
from speakertree.report.tables import amount
from speakertree.report.wording import change, comparison, number, plural, speech_amount, tone

_FEW_ERRORS = 50


def headline(run: Run) -> str:
    """The one sentence under the title."""
    row = featured(run)
    if row is None:
        return "No recognition study was run, so there are no error rates to compare."
    system = "The recommended method" if row["system"] == "recommended" else f"“{row['system']}”"
    wer = number(row["wer"], unit="%")
    before = find([other for other in run.pooled(row["study"]) if other["seconds"] == row["seconds"]], row["against"])
    if before is None or before["system"] == row["system"]:
        return f"{system} gets {wer} of words wrong."
    against = "the unadapted model" if row["against"] == "none" else f"“{row['against']}”"
    if math.isnan(row["werr"]):
        return f"There is nothing to gain here: {against} makes no errors. {system} gets {wer} of words wrong."
    doubt = " That could be chance." if tone(row) == "unclear" and row["werr"] else ""
    return f"{system} makes {change(row)} {against}: a WER of {wer} against {number(before['wer'], unit='%')}.{doubt}"


def section(run: Run) -> Section | None:
    blocks: list[Block] = [*_adaptation(run), *_curve(run), *_selection(run), *_baseline(run), *_identification(run)]
    if row := featured(run):
        before = find(run.pooled(row["study"]), row["against"])
        if before and 0 < before["errors"] < _FEW_ERRORS:
            few = f"“{before['system']}” makes only {plural(before['errors'], 'error')}"
            blocks.append(f"{few}, so one word more or less moves a WERR by {100 / before['errors']:.0f} points.")
        blocks.append(
            "WER is the word error rate. WERR is the share of a baseline's errors that a method removes: below zero, "
            "it is a loss. A speaker is harmed who gets more errors than with the baseline. “Best” is judged on the "
            f"scored speech itself, which flatters the winner of a close race. {resampling(row)}"
        )
    blocks += [Finding("Note", note, "note") for note in run.facts["notes"]]
    return Section("answer", "The answer", blocks) if blocks else None


def _winner(label: str, rows: list[Row]) -> list[Block]:
    if (row := best(rows)) is None:
        return []
    system, wer = f"“{row['system']}”", number(row["wer"], unit="%")
    if math.isnan(row["werr"]):
        text = comparison(row)
    elif row["werr"] > 0:
        text = f"{system} is best, with a WER of {wer}. {comparison(row, 'It')}"
    else:
        text = f"Nothing beats “{row['against']}”. {system} is closest, with a WER of {wer}. {comparison(row, 'It')}"
    return [Finding(label, text, tone(row))]


def _adaptation(run: Run) -> list[Block]:
    rows = run.pooled("mllr")
    blocks = _winner("Adapting to a speaker", rows)
    if (recommended := find(rows, "recommended")) and recommended is not best(rows):
        blocks.append(Finding("The recommended method", comparison(recommended), tone(recommended)))
    if losers := [f"“{row['system']}” (WERR {number(row['werr'])}%)" for row in rows if tone(row) == "loss"]:
        blocks.append(Finding("What does harm", f"Clearly worse than no adaptation: {', '.join(losers)}.", "loss"))
    return blocks


def _curve(run: Run) -> list[Block]:
    by_amount = sorted(split_by(run.pooled("curve"), "seconds").items(), key=lambda item: amount(item[0]))
    winners = [row for _, rows in by_amount if (row := best(rows))]
    if not winners:
        return []
    clear = [row for row in winners if tone(row) == "gain"]
    text = "No amount of speech gives a gain whose interval excludes zero."
    if clear:
        first, most = clear[0], max(clear, key=lambda row: row["werr"])
        text = f"The first clear gain comes with {_gain_at(first)}."
        if most is not first:
            text += f" The largest comes with {_gain_at(most)}."
        if unclear := [speech_amount(row["seconds"]) for row in winners if tone(row) != "gain"]:
            text += f" The interval includes zero, or lies below it, at: {', '.join(unclear)}."
    table = Table(
        "best-by-amount",
        "The best method for each amount of speech",
        ["Speech", "Best method", "WER (%)", *GAIN_HEADER],
        [[speech_amount(row["seconds"]), _choice(row), number(row["wer"]), *gain_cells(row)] for row in winners],
        text_columns=2,
        note=f"WERR is against no adaptation. {resampling(winners[0])}",
        intervals=[drawn_interval(row) for row in winners],
    )
    return [Finding("How much to record", text, "gain" if clear else "unclear"), table]


def _gain_at(row: Row) -> str:
    speech = "all the adaptation speech" if row["seconds"] == "all" else f"{row['seconds']} s of speech"
    return f"{speech}: {number(row['werr'])}% fewer errors, by “{row['system']}”"


def _choice(row: Row) -> str:
    return f"{row['system']} (worse than none)" if row["werr"] < 0 else row["system"]


def _selection(run: Run) -> list[Block]:
    by_baseline = split_by(run.pooled("selection"), "against")
    blocks = [
        *_winner("Similar speakers, no transcripts", by_baseline.get("root", [])),
        *_winner("Similar speakers, with transcripts", by_baseline.get("root+map", [])),
    ]
    if control := find(run.pooled("selection", "controls"), "tree"):
        blocks.append(Finding("Is it the tree that helps?", comparison(control), tone(control)))
    return blocks


def _baseline(run: Run) -> list[Block]:
    return _winner("Before adaptation", run.pooled("baseline"))


def _identification(run: Run) -> list[Block]:
    if not run.ran("identification") or (trials := run.scores("tables/identification")).empty:
        return []
    accuracy = trials.groupby("search", sort=False)["accuracy"].mean()
    rates = ", ".join(f"{number(value)}% of the time by {search} search" for search, value in accuracy.items())
    text = f"Among {plural(trials['speakers'].max(), 'speaker')}, held-out speech reaches its own leaf {rates}."
    return [Finding("Finding a speaker", text, "note")]
