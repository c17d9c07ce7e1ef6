"""The look that all figures share, and their way into SVG."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from speakertree.report.wording import printable

INK, GREY, FAINT = "#1f2933", "#7b8794", "#e4e7eb"
# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c6d31"]
GAIN, LOSS = PALETTE[:2]

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the viewer draws the text, so any script is shaped properly
    "svg.hashsalt": "speakertree",  # otherwise IDs are random
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # The font only measures text here, so its gaps do no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        yield


def new_axes(
    width: float = 6.0, height: float = 3.1, *, left: float = 0.65, right: float = 0.25, bottom: float = 0.5
) -> Axes:
    """Sizes and margins in inches. They are fixed, because automatic layout draws each figure twice."""
    top = 0.22
    box = (left / width, bottom / height, (width - left - right) / width, (height - bottom - top) / height)
    return Figure(figsize=(width, height)).add_axes(box)


def side_legend(axes: Axes, entries: dict[str, Any]) -> None:
    labels = [shortened(label, 20) for label in entries]
    axes.legend(list(entries.values()), labels, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)


def shortened(label: str, length: int) -> str:
    """Keeps both ends, since IDs often differ only in the last characters."""
    label = " ".join(label.split())
    return label if len(label) <= length else f"{label[: length // 2 - 1]}…{label[-(length // 2) :]}"


def to_svg(axes: Axes, synthetic: bool) -> str:
    """The <svg> element alone, which serves as a file and inside the page."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    if synthetic:
        figure.text(0.995, 0.995, "Synthetic speech", ha="right", va="top", size=8, color=LOSS)
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = text.getvalue()
    # Every figure numbers its groups alike, and IDs must be unique on the page.
    return printable(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))
