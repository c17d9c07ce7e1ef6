"""What the page is made of. Every string is plain text until the template or the LaTeX writer escapes it."""

from dataclasses import dataclass, field

Interval = tuple[float, float, float]  # low, estimate, high; any may be NaN


@dataclass
class Table:
    name: str  # the stem of its LaTeX file
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # those after them hold numbers
    note: str = ""
    strong: list[int] = field(default_factory=list)  # rows to stress
    published: list[int] = field(default_factory=list)  # rows quoted from a paper
    intervals: list[Interval | None] = field(default_factory=list)  # drawn beside the rows
    folded: bool = False


@dataclass
class Figure:
    name: str  # the stem of its SVG file
    caption: str
    svg: str
    wide: bool = False


@dataclass
class Alignment:
    caption: str
    pairs: list[tuple[str, str]]  # said, recognised; one is empty for an insertion or a deletion


@dataclass
class Finding:
    label: str
    text: str
    tone: str  # gain, loss or unclear


@dataclass
class Listing:
    caption: str
    text: str


Block = str | Table | Figure | Alignment | Finding | Listing


@dataclass
class Section:
    anchor: str
    title: str
    blocks: list[Block]
