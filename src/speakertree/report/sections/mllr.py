"""Tables IV and V and Figure 1 of the MLLR paper, with the methods beyond it."""

import math

from speakertree.report import charts, published
from speakertree.report.blocks import Block, Figure, Finding, Section, Table
from speakertree.report.canvas import to_svg
from speakertree.report.run import Row, Run
from speakertree.report.score_table import score_table
from speakertree.report.wording import MISSING, automatic_classes, comparison, number, tone

_MAX_UNFOLDED = 15  # speakers
_KINDS = ["full", "block", "bias"]


def section(run: Run) -> Section | None:
    if not (rows := run.pooled("mllr")):
        return None
    blocks: list[Block] = [
        f"Each method adapts “{run.facts['system']}” to part of a target's speech, and is scored on the rest.",
        score_table("mllr", "Adaptation methods", rows),
    ]
    for row in run.pooled("mllr", "controls"):
        claim = "The paper finds phonetic classes as good as automatic ones. Here, "
        blocks.append(Finding("Phonetic or automatic classes?", claim + comparison(row), tone(row)))
    blocks += _class_figure(run, rows)
    blocks += _paper_table(run, "IV", "Phonetic classes")
    blocks += _paper_table(run, "V", "Automatic classes")
    return Section("mllr", "Adapting to the speaker", blocks + _transforms(run, [row["system"] for row in rows]))


def _class_figure(run: Run, rows: list[Row]) -> list[Block]:
    shown = [
        row
        for row in rows
        if row["system"] == "global" or row["system"].startswith("phonetic-") or automatic_classes(row["system"])
        if not math.isnan(row["mean_speaker_werr"])
    ]
    if len(shown) < 2:
        return []
    bands = "" if math.isnan(shown[0]["mean_speaker_werr_low"]) else ", with 95% intervals"
    caption = (
        f"WERR against the classes asked for, averaged over speakers{bands}. "
        f"Grey is Figure 1 of {published.MLLR_PAPER}, {published.MLLR_CORPUS}."
    )
    return [Figure("werr-by-classes", caption, to_svg(charts.werr_by_classes(shown), run.facts["synthetic"]))]


def _paper_table(run: Run, numeral: str, title: str) -> list[Block]:
    table = run.text(f"mllr/table_{numeral.lower()}")
    systems = table.columns[1:].tolist()
    if not set(systems) - {"none"}:
        return []
    rows = [[name, *(number(float(wer), 2) if wer else MISSING for wer in wers)] for name, *wers in table.to_numpy()]
    speakers = len(rows) - 2
    for label, means in (("mean(WER)", published.MEAN_WER), ("mean(WERR)", published.MEAN_WERR)):
        rows.append([f"Published: {label}", *(number(means.get(system), 2) for system in systems)])
    note = f"Published rows are Table {numeral} of {published.MLLR_PAPER}, {published.MLLR_CORPUS}."
    note += f" {published.MISPRINT}" if "auto-2" in systems else ""
    name, header = f"mllr-table-{numeral.lower()}", ["Speaker", *systems]
    whole = Table(name, f"{title}: WER (%) by speaker", header, rows, note=note, folded=speakers > _MAX_UNFOLDED)
    whole.strong, whole.published = [speakers, speakers + 1], [speakers + 2, speakers + 3]
    if not whole.folded:
        return [whole]
    caption = f"{title}: means over {speakers} speakers (%)"
    return [Table(f"{name}-means", caption, ["", *systems], rows[speakers:], note=note, published=[2, 3]), whole]


def _transforms(run: Run, systems: list[str]) -> list[Block]:
    models = run.scores("mllr/models").dropna(subset=_KINDS, how="all").fillna(0)
    if models.empty:
        return []
    models = models.assign(total=models[_KINDS].sum(axis=1))
    by_system = {system: own for system in systems if len(own := models[models["system"] == system])}
    means = [
        [
            system,
            *(number(own[kind].mean()) for kind in _KINDS),
            *(number(n, 0) for n in own["total"].agg(["min", "max"])),
        ]
        for system, own in by_system.items()
    ]
    cells = {(m["speaker"], m["system"]): "/".join(f"{m[k]:.0f}" for k in _KINDS) for m in models.to_dict("records")}
    each = [
        [speaker, *(cells.get((speaker, system), MISSING) for system in by_system)]
        for speaker in sorted(models["speaker"].unique())
    ]
    return [
        Table(
            "mllr-transforms",
            "The transforms that a speaker really got",
            ["System", "Full", "Block-diagonal", "Bias only", "Fewest in all", "Most in all"],
            means,
            note="Means over speakers, then the extremes. A class with little speech gets a simpler transform, "
            "or its parent's.",
        ),
        Table(
            "mllr-transforms-by-speaker",
            "Transforms by speaker: full/block-diagonal/bias only",
            ["Speaker", *by_system],
            each,
            folded=True,
        ),
    ]
