"""WER against the amount of adaptation speech."""

from speakertree.report import charts
from speakertree.report.blocks import Figure, Section, Table
from speakertree.report.canvas import to_svg
from speakertree.report.ranking import split_by
from speakertree.report.run import Run
from speakertree.report.score_table import GAIN_HEADER, drawn_interval, gain_cells, resampling
from speakertree.report.tables import amount
from speakertree.report.wording import number, speech_amount


def section(run: Run) -> Section | None:
    if not (rows := run.pooled("curve")):
        return None
    amounts = sorted({row["seconds"] for row in rows}, key=amount)
    wers = {(row["system"], row["seconds"]): row["wer"] for row in rows}
    grid = Table(
        "curve",
        "WER (%) by amount of adaptation speech",
        ["System", *map(speech_amount, amounts)],
        [[system, *(number(wers.get((system, s))) for s in amounts)] for system in split_by(rows, "system")],
    )
    adapted = [row for row in rows if row["system"] != row["against"]]
    gains = Table(
        "curve-gains",
        "Each method's gain at each amount",
        ["System", "Speech", "WER (%)", *GAIN_HEADER],
        [[row["system"], speech_amount(row["seconds"]), number(row["wer"]), *gain_cells(row)] for row in adapted],
        text_columns=2,
        note=f"WERR is against “none” with the same amount of speech. {resampling(rows[0])}",
        intervals=[drawn_interval(row) for row in adapted],
        folded=True,
    )
    svg = to_svg(charts.learning_curves(rows), run.facts["synthetic"])
    figure = Figure("learning-curves", "Learning curves. A method above the dashed line does harm.", svg)
    intro = (
        "At each amount, a model knows only that much of the speaker's audio, and the utterance that it is decoding."
    )
    return Section("curve", "How much speech to record", [intro, figure, grid, *([gains] if adapted else [])])
