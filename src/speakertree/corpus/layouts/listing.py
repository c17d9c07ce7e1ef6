"""What a layout says about its recordings, before any audio is opened."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from speakertree.corpus.manifest import Excluded
from speakertree.errors import UserError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) ?s?")


@dataclass
class Entry:
    audio: str  # absolute path
    speaker: str
    text: str  # as written
    origin: str
    id: str = ""  # empty: made from the speaker and the file's name
    start: float = 0.0
    end: float | None = None
    session: str = ""
    role: str = ""
    attributes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.id, self.speaker, self.session = tidy_name(self.id), tidy_name(self.speaker), tidy_name(self.session)


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    excluded: list[Excluded] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each stops the run, once all are known
    notes: list[str] = field(default_factory=list)
    lexicon: Path | None = None
    lm: Path | None = None

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.problems.append(str(error))


def tidy_name(name: str) -> str:
    """Names that look alike are alike: macOS decomposes the accents in file names, and spreadsheets don't."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def parse_span(start: str, end: str, origin: str) -> tuple[float, float | None]:
    """A segment's bounds in seconds. An empty end, or Kaldi's -1, is the end of the file."""
    if {start.lower(), end.lower()} <= {"na", "n/a", "nan"}:  # how R and pandas write two empty cells
        return 0.0, None
    first = _parse_time(start, origin) if start else 0.0
    last = None if end in ("", "-1", "-1.0") else _parse_time(end, origin)
    if last is not None and last < first:
        raise UserError(f"{origin}: the end, {end}, is before the start, {start}. Both count from the file's start.")
    return first, last


def _parse_time(text: str, origin: str) -> float:
    match = _TIME.fullmatch(unicodedata.normalize("NFKC", text).lower().replace(",", "."))
    if not match:
        raise UserError(f"{origin}: '{text}' is not a time. Write seconds, such as 62.5, or 1:02.5.")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
