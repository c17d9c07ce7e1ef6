"""The report's plots, but for the tree."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.report import published
from speakertree.report.canvas import GAIN, GREY, INK, LOSS, PALETTE, new_axes, shortened, side_legend
from speakertree.report.ranking import split_by
from speakertree.report.run import Row
from speakertree.report.tables import amount
from speakertree.report.wording import automatic_classes

_LEGEND_INCHES = 1.65
_MARKERS = "osD^vP<"
_MAX_NAMED_SPEAKERS = 30


def learning_curves(rows: list[Row]) -> Axes:
    axes = new_axes(right=_LEGEND_INCHES)
    amounts = sorted({row["seconds"] for row in rows}, key=amount)
    styles, lines = zip(cycle(PALETTE[1:]), cycle(_MARKERS)), {}
    for system, own in split_by(rows, "system").items():
        style: dict[str, Any]
        if system == "none":
            style = {"color": GREY, "linestyle": "--", "marker": "."}
        elif system == "recommended":
            style = {"color": GAIN, "marker": "o", "linewidth": 2.6, "zorder": 3}
        else:
            style = dict(zip(("color", "marker"), next(styles), strict=True), linewidth=1.2)
        places = [amounts.index(row["seconds"]) for row in own]
        (lines[system],) = axes.plot(places, [row["wer"] for row in own], **style, clip_on=False)
    axes.set_xticks(range(len(amounts)), amounts)
    axes.set(xlabel="Seconds of adaptation speech", ylabel="WER (%)", ylim=(0, 1.05 * max(axes.get_ylim()[1], 1)))
    side_legend(axes, lines)
    return axes


def werr_by_classes(rows: list[Row]) -> Axes:
    """Figure 1 of the MLLR paper. Phonetic sets stand apart, since their class counts depend on the language."""
    axes = new_axes(right=_LEGEND_INCHES, bottom=0.62)
    counts = {row["system"]: 1 if row["system"] == "global" else automatic_classes(row["system"]) for row in rows}
    automatic = sorted((row for row in rows if counts[row["system"]]), key=lambda row: counts[row["system"]] or 0)
    phonetic = [row for row in rows if not counts[row["system"]]]
    places = np.arange(len(rows)) + 0.6 * (np.arange(len(rows)) >= len(automatic))
    lines = {}
    for name, own, x, colour, line in (
        ("automatic", automatic, places[: len(automatic)], PALETTE[0], "-"),
        ("phonetic", phonetic, places[len(automatic) :], PALETTE[2], ""),
    ):
        if own:
            mean, low, high = ([row[f"mean_speaker_werr{end}"] for row in own] for end in ("", "_low", "_high"))
            axes.vlines(x, low, high, color=colour, alpha=0.3, linewidth=4)
            (lines[name],) = axes.plot(x, mean, f"o{line}", color=colour)
            theirs = [published.MEAN_WERR.get(row["system"], np.nan) for row in own]
            (paper,) = axes.plot(x, theirs, f"D{line and ':'}", color=GREY, markerfacecolor="white")
    labels = [str(counts[row["system"]] or row["system"].replace("phonetic-", "P")) for row in automatic + phonetic]
    axes.set_xticks(places, labels)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="Number of automatic classes, or phonetic set (P)", ylabel="mean(WERR) (%)")
    side_legend(axes, lines | {"paper, other corpus": paper})
    return axes


def speaker_changes(before: pd.Series, after: pd.Series, against: str) -> Axes:
    """Each speaker's WER under two systems, hardest speaker first."""
    before = before.sort_values(ascending=False, kind="stable")
    after = after[before.index]
    named = len(before) <= _MAX_NAMED_SPEAKERS
    axes = new_axes(height=3.5 if named else 3.1, right=_LEGEND_INCHES, bottom=0.95 if named else 0.4)
    x, size = np.arange(len(before)), 5 if named else 3
    axes.vlines(x, before, after, colors=np.where(after > before, LOSS, GAIN).tolist(), linewidth=size / 3)
    marks = {against: axes.plot(x, before, "o", color=GREY, markerfacecolor="white", markersize=size)[0]}
    for label, chosen, marker, colour in (
        ("better", after < before, "v", GAIN),
        ("the same", after == before, "o", GREY),
        ("worse", after > before, "^", LOSS),
    ):
        if chosen.any():
            (marks[f"{label} ({chosen.sum()})"],) = axes.plot(x[chosen], after[chosen], marker, color=colour, ms=size)
    for line in marks.values():
        line.set_clip_on(False)
    if named:
        axes.set_xticks(x, [shortened(name, 12) for name in before.index], rotation=90, size=8)
    else:
        axes.set(xticks=[], xlabel=f"{len(before)} speakers, hardest first")
    axes.set(ylabel="WER (%)", xlim=(-1, len(x)), ylim=(0, max(axes.get_ylim()[1], 1)))
    side_legend(axes, marks)
    return axes


def identification_accuracy(trials: pd.DataFrame) -> Axes:
    axes = new_axes(height=2.6, right=_LEGEND_INCHES)
    amounts = sorted(trials["test_seconds"].unique(), key=amount)
    lines = {}
    for (search, own), colour, marker in zip(trials.groupby("search", sort=False), cycle(PALETTE), cycle(_MARKERS)):
        accuracy = own.groupby("test_seconds")["accuracy"].mean().reindex(amounts).to_numpy()
        (lines[str(search)],) = axes.plot(accuracy, marker=marker, color=colour, fillstyle="none", clip_on=False)
    axes.set_xticks(range(len(amounts)), amounts)
    axes.set(xlabel="Seconds of test speech", ylabel="Accuracy (%)", ylim=(0, 100))
    side_legend(axes, lines)
    return axes


def voice_activity(energy: list[float], speech: list[int]) -> Axes:
    axes = new_axes(height=2.0)
    edges = np.flatnonzero(np.diff([0, *map(int, speech), 0])) / FRAMES_PER_SECOND
    spans = [(start, end - start) for start, end in edges.reshape(-1, 2)]
    axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=GAIN, alpha=0.16, linewidth=0)
    axes.plot((np.arange(len(energy)) + 0.5) / FRAMES_PER_SECOND, energy, color=INK, linewidth=0.9)
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set(xlabel="Seconds", ylabel="Energy (dB)", xlim=(0, len(energy) / FRAMES_PER_SECOND))
    return axes
