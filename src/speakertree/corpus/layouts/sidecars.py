"""Transcripts that lie beside their recordings: .txt, .lab or a Praat TextGrid."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from speakertree.corpus.layouts.files import loosely
from speakertree.corpus.layouts.listing import Entry
from speakertree.corpus.text import numbered_lines
from speakertree.errors import UserError

_SUFFIXES = (".textgrid", ".lab", ".txt")  # in order of preference
# HTK, TIMIT and Audacity write two times before a label.
_TIMED_LABEL = re.compile(r"(\d+(?:[.,]\d+)?)\s+(\d+(?:[.,]\d+)?)\s+(?=\S)")


class Sidecars:
    def __init__(self, paths: Iterable[str], tiers: list[str] | None) -> None:
        self._paths = {loosely(path): path for path in paths if path.lower().endswith(_SUFFIXES)}
        self._tiers = tiers

    def find(self, audio: str) -> str | None:
        stems = (os.path.splitext(audio)[0], audio)  # a.txt or a.wav.txt
        names = (loosely(stem + suffix) for suffix in _SUFFIXES for stem in stems)
        return next((self._paths[name] for name in names if name in self._paths), None)

    def transcribe(self, recording: Entry) -> list[Entry]:
        """The recording with its text, or one entry for each labelled interval of its TextGrid."""
        path = self.find(recording.audio)
        if path is None:
            return [recording]
        if path.lower().endswith(".textgrid"):
            return [
                replace(recording, id="", start=start, end=end, text=text, origin=f"{path}, at {start:g} s")
                for start, end, text in _read_intervals(path, self._tiers)
            ]
        lines = [line for _, line in numbered_lines(path)]
        if all(map(_starts_with_times, lines)):
            lines = [_TIMED_LABEL.sub("", line, count=1) for line in lines]
        return [replace(recording, text=" ".join(lines), origin=path)]


def _starts_with_times(line: str) -> bool:
    """Times have decimals or count many samples, which tells them from spoken numbers such as "1 2 go"."""
    times = _TIMED_LABEL.match(line)
    return times is not None and len(times[2]) > 3 and (len(times[1]) > 3 or float(times[1].replace(",", ".")) == 0)


def _read_intervals(path: str, wanted: list[str] | None) -> list[tuple[float, float, str]]:
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    try:
        grid = textgrid.openTextgrid(path, False, reportingMode="silence", duplicateNamesMode="rename")
    except (PraatioException, OSError, ValueError, LookupError, AttributeError, TypeError):
        raise UserError(f"{path}: this TextGrid can't be read. In Praat, choose 'Save as text file'.") from None
    tiers = [tier for tier in grid.tiers if isinstance(tier, textgrid.IntervalTier)]
    names = ", ".join(repr(tier.name) for tier in tiers) or "none"
    remedy = (
        f"Its interval tiers: {names}. Name those with the speaker's turns in the config: reading: {{tiers: [NAME]}}"
    )
    if wanted:
        tiers = [tier for tier in tiers if loosely(tier.name.strip()) in map(loosely, wanted)]
        if not tiers:
            raise UserError(f"{path}: no tier is called {' or '.join(map(repr, wanted))}. {remedy}")
    elif sum(bool(tier.entries) for tier in tiers) > 1:
        raise UserError(f"{path}: several tiers have text. {remedy}")
    return [(start, end, text) for tier in tiers for start, end, text in tier.entries]
