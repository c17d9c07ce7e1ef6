"""The opening: what the results say, in plain words."""

import math

from speakertree.report.blocks import Block, Finding, Section, Table
from speakertree.report.ranking import best, featured, find, split_by
from speakertree.report.run import Row, Run
from speakertree.report.score_table import GAIN_HEADER, drawn_interval, gain_cells, resampling
from speakertree.report.stock import closest_contest, verdict
from speakertree.report.tables import amount
from speakertree.report.wording import change, comparison, number, plural, speech_amount, tone

_FEW_ERRORS = 50


def headline(run: Run) -> str:
    """The page's title."""
    if (contest := closest_contest(run)) and contest.stock < contest.ours:
        return verdict(run, contest)
    row = featured(run)
    if row is None:
        return "No recognition study was run, so there are no error rates to compare."
    system = "The recommended method" if row["system"] == "recommended" else f"“{row['system']}”"
    wer = number(row["wer"], unit="%")
    rivals = split_by(run.pooled(row["study"]), "seconds")[row["seconds"]]
    before = find(rivals, row["against"])
    if before is None or before["system"] == row["system"]:
        return f"{system} gets {wer} of words wrong."
    against = "the unadapted model" if row["against"] == "none" else f"“{row['against']}”"
    if math.isnan(row["werr"]):
        return f"There is nothing to gain here: {against} makes no errors. {system} gets {wer} of words wrong."
    text = f"{system} makes {change(row)} {against}: a WER of {wer} against {number(before['wer'], unit='%')}."
    if tone(row) == "unclear" and row["werr"]:
        text += " That could be chance."
    if (winner := best(rivals)) and winner["wer"] < min(row["wer"], before["wer"]):
        text += f" “{winner['system']}” reaches {number(winner['wer'], unit='%')}."
    return text


def section(run: Run) -> Section | None:
    blocks: list[Block] = []
    for findings in (_stock, _adaptation, _curve, _selection, _baseline, _losses, _identification):
        blocks += findings(run)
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
        tied = [f"“{other['system']}”" for other in rows if other["wer"] == row["wer"] and other is not row]
        tie = f" (tied with {', '.join(tied)})" if tied else ""
        text = f"{system} is best{tie}, with a WER of {wer}. {comparison(row, 'It')}"
    else:
        text = f"Nothing beats “{row['against']}”. {system} is closest, with a WER of {wer}. {comparison(row, 'It')}"
    return [Finding(label, text, tone(row))]


def _stock(run: Run) -> list[Block]:
    if (contest := closest_contest(run)) is None:
        return []
    return [
        Finding("A ready-made recogniser", verdict(run, contest), "loss" if contest.stock < contest.ours else "note")
    ]


def _adaptation(run: Run) -> list[Block]:
    rows = run.pooled("mllr")
    blocks = _winner("Adapting to a speaker", rows)
    if (recommended := find(rows, "recommended")) and recommended is not best(rows):
        blocks.append(Finding("The recommended method", comparison(recommended), tone(recommended)))
    return blocks


def _losses(run: Run) -> list[Block]:
    """Naming only each study's winner would hide these."""
    losers = [
        f"“{row['system']}”{' at ' + speech_amount(row['seconds']) if row['seconds'] else ''} "
        f"makes {change(row)} “{row['against']}”"
        for study in ("mllr", "curve", "selection", "baseline")
        for row in run.pooled(study)
        if tone(row) == "loss" and row["system"] not in ("base", "stock")  # they are not our methods
    ]
    text = f"With intervals that exclude zero: {'; '.join(losers)}."
    return [Finding("Clear losses", text, "loss")] if losers else []


def _curve(run: Run) -> list[Block]:
    by_amount = sorted(split_by(run.pooled("curve"), "seconds").items(), key=lambda item: amount(item[0]))
    winners = [row for _, rows in by_amount if (row := best(rows))]
    if not winners:
        return []
    clear = [row for row in winners if tone(row) == "gain"]
    text = "No amount of speech gives a gain whose interval excludes zero."
    if clear:
        # Normalisation also improves with more speech, so the largest WERR need not be the lowest WER.
        first, lowest = clear[0], min(winners, key=lambda row: row["wer"])
        text = (
            f"The first clear gain comes with {_speech(first)}, where “{first['system']}” makes {change(first)} "
            f"no adaptation. The lowest WER, {number(lowest['wer'])}%, takes {_speech(lowest)}."
        )
        if unclear := [speech_amount(row["seconds"]) for row in winners if tone(row) != "gain"]:
            text += f" The interval includes zero, or lies below it, at: {', '.join(unclear)}."
    table = Table(
        "best-by-amount",
        "The best method for each amount of speech",
        ["Speech", "Best method", "WER (%)", *GAIN_HEADER],
        [[speech_amount(row["seconds"]), _choice(row), number(row["wer"]), *gain_cells(row)] for row in winners],
        text_columns=2,
        note=f"WERR is against “none”, which normalises on the same speech. {resampling(winners[0])}",
        intervals=[drawn_interval(row) for row in winners],
    )
    return [Finding("How much to record", text, "gain" if clear else "unclear"), table]


def _speech(row: Row) -> str:
    return "all the adaptation speech" if row["seconds"] == "all" else f"{row['seconds']} s of speech"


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
