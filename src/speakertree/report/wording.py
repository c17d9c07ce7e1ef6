"""Numbers and comparisons in words."""

import math
import re

from speakertree.report.run import Row

MISSING = "–"

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_METHODS = {
    "mono": "monophones",
    "tri": "tied triphones",
    "lda": "triphones on LDA features",
    "sat": "speaker-adaptive training",
    "stock": "a ready-made recogniser, not trained here",
    "base": "the trained model, unadapted",
    "root": "adapted to all reference speakers",
    "node": "the node with the best GMM likelihood",
    "node-depth": "the node at a fixed depth",
    "root+map": "the root, then MAP to the speaker",
    "node+map": "the node that aligns best, then MAP",
    "tree": "references weighted to suit the speaker",
    "tree+adapt": "weighted references, then adapted",
    "uniform": "control: references weighted alike",
    "uniform+adapt": "control: weighted alike, then adapted",
    "none": "no adaptation",
    "global": "one MLLR transform",
    "phonetic-1": "MLLR by phonetic class",
    "phonetic-2": "phonetic, vowels split by lips",
    "phonetic-3": "phonetic, vowels split by tongue",
    "map": "MAP re-estimation",
    "fmllr": "one transform of the features",
    "mllr+map": "MLLR, then MAP",
    "unsupervised": "adapted without transcripts",
    "recommended": "chosen for the amount of speech",
}


def describe(system: str) -> str:
    """Empty for a method that a user added."""
    classes = automatic_classes(system)
    return f"MLLR, {classes} automatic classes" if classes else _METHODS.get(system, "")


def automatic_classes(system: str) -> int | None:
    match = re.fullmatch(r"auto-([0-9]+)", system)
    return int(match[1]) if match else None


def printable(text: str) -> str:
    """Control characters have no place in XML or LaTeX, even escaped."""
    return _UNPRINTABLE.sub("\ufffd", text)


def number(value: float | None, decimals: int = 1, unit: str = "") -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:z,.{decimals}f}{unit}".replace("-", "−")


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def speech_amount(seconds: str) -> str:
    return "all" if seconds == "all" else f"{seconds} s"


def interval(row: Row) -> str:
    return MISSING if math.isnan(row["werr_low"]) else f"{number(row['werr_low'])} to {number(row['werr_high'])}"


def harmed(row: Row) -> str:
    return MISSING if math.isnan(row["harmed"]) else f"{row['harmed']:.0f} of {row['speakers']:.0f}"


def tone(row: Row) -> str:
    """`gain` or `loss` only where the interval excludes zero."""
    if row["werr_low"] > 0:
        return "gain"
    return "loss" if row["werr_high"] < 0 else "unclear"


def change(row: Row) -> str:
    """Completes "The system makes ..."."""
    return "as many errors as" if row["werr"] == 0 else f"{_fewer_or_more(row['werr'])} errors than"


def comparison(row: Row, subject: str = "") -> str:
    """A summary row in sentences: its change, how sure that is, and whom it harms."""
    system, against = subject or f"“{row['system']}”", f"“{row['against']}”"
    if math.isnan(row["harmed"]):
        return f"{system} has a WER of {number(row['wer'], unit='%')}. {against} was not run, so there is no WERR."
    harm = f"harms {int(row['harmed']) or 'none'} of {plural(row['speakers'], 'speaker')}"
    if math.isnan(row["werr"]):
        wer = number(row["wer"], unit="%")
        return f"{system} has a WER of {wer} and {harm}. {against} makes no errors, so there is no WERR."
    if math.isnan(row["werr_low"]):
        return f"{system} makes {change(row)} {against} and {harm}. There is too little speech for an interval."
    low, high = row["werr_low"], row["werr_high"]
    if low == high == row["werr"] == row["harmed"] == 0:
        return f"{system} makes as many errors as {against}, for every speaker."
    bounds, verdict = {
        "gain": (f"{low:.1f}% to {high:.1f}% fewer", ""),
        "loss": (f"{-high:.1f}% to {-low:.1f}% more", " That is a clear loss."),
        "unclear": (
            f"{_fewer_or_more(low)} to {_fewer_or_more(high)}",
            " The interval includes zero: no clear difference.",
        ),
    }[tone(row)]
    return f"{system} makes {change(row)} {against} (95% interval: {bounds}) and {harm}.{verdict}"


def _fewer_or_more(werr: float) -> str:
    return f"{abs(werr):.1f}% {'fewer' if werr > 0 else 'more'}" if werr else "0%"
