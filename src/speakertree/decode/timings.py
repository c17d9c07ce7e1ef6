"""Words and phones with their times."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio import textgrid

from speakertree.decode.recogniser import Word
from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.hmm.alignment import Alignment
from speakertree.hmm.tying import SILENCE
from speakertree.ragged import offsets_of


def aligned_tiers(
    alignment: Alignment, utterance: int, text: str, units: Sequence[str]
) -> tuple[dict[str, list[Word]], float]:
    """One utterance's words and phones, and its length in seconds."""
    rows = slice(*alignment.offsets[utterance : utterance + 2])
    times = (offsets_of(alignment.durations[rows].sum(axis=1)) / FRAMES_PER_SECOND).tolist()
    said, words, phones, first = iter(text.split()), [], [], 0
    for n, (unit, ends_word) in enumerate(zip(alignment.unit[rows], alignment.ends_word[rows], strict=True)):
        if unit != SILENCE:
            phones.append(Word(units[unit], times[n], times[n + 1]))
        if ends_word:
            words.append(Word(next(said), phones[first].start, times[n + 1]))
            first = len(phones)
    return {"words": words, "phones": phones}, times[-1]


def write_textgrid(tiers: Mapping[str, Sequence[Word]], seconds: float, path: Path) -> None:
    grid = textgrid.Textgrid()
    for name, spans in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, [(span.start, span.end, span.text) for span in spans], 0, seconds))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
