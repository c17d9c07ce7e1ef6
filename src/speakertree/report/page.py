"""The report: one self-contained page, with its figures as SVG and its tables as LaTeX."""

import math
from pathlib import Path
from typing import Any

import jinja2

from speakertree.corpus.atomic import write_text_atomically
from speakertree.report.blocks import Figure, Interval, Table
from speakertree.report.canvas import house_style
from speakertree.report.latex import to_latex
from speakertree.report.run import Run
from speakertree.report.sections import (
    answer,
    baseline,
    confusions,
    corpus,
    curve,
    identification,
    mllr,
    provenance,
    selection,
    speakers,
    tree,
    vad,
)
from speakertree.report.wording import printable

_ORDER = [answer, corpus, baseline, tree, identification, selection, mllr, curve, speakers, confusions, vad, provenance]


def write_report(results: Path, out: Path, facts: dict[str, Any]) -> None:
    """Write report.html, figures/ and latex/ under `out`, from the run in `results` and what `facts` adds to it."""
    run = Run(results, facts)
    with house_style():
        sections = [section for part in _ORDER if (section := part.section(run))]
    for folder in ("figures", "latex"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Figure):
            write_text_atomically(out / "figures" / f"{block.name}.svg", block.svg)
        elif isinstance(block, Table):
            write_text_atomically(out / "latex" / f"{block.name}.tex", to_latex(block, facts["synthetic"]))
    page = _template().render(facts=facts, headline=answer.headline(run), sections=sections)
    write_text_atomically(out / "report.html", printable(page))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("speakertree.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "bars": _bars}
    return environment.get_template("page.html")


def _bars(intervals: list[Interval | None]) -> list[dict[str, Any] | None]:
    """Where to draw each of a table's intervals, in percent of a scale that they share and that holds zero."""
    # One disastrous method must not squeeze all the others into a dot, so the scale stops at -100.
    values = [max(value, -100) for interval in intervals if interval for value in interval if math.isfinite(value)]
    start, end = min([0, *values]), max([0, *values])

    def place(value: float) -> float:
        return round(100 * (max(value, start) - start) / (end - start or 1), 1)

    def bar(low: float, estimate: float, high: float) -> dict[str, Any]:
        tone = "gain" if low > 0 else "loss" if high < 0 else "unclear"
        if math.isnan(low):
            low = high = estimate
        return {"zero": place(0), "low": place(low), "estimate": place(estimate), "high": place(high), "tone": tone}

    return [bar(*interval) if interval and math.isfinite(interval[1]) else None for interval in intervals]
