"""Stretches of recordings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from speakertree.corpus.audio import AudioError, read_audio


class Clip(NamedTuple):
    id: str
    audio: str
    start: float = 0.0
    end: float | None = None


def read_clips(clips: Iterable[Clip], rate: int, unreadable: dict[str, str]) -> Iterator[tuple[str, np.ndarray]]:
    """The ID and samples of each clip that can be read. Why the others can't is put in `unreadable`."""
    for clip in clips:
        try:
            yield clip.id, read_audio(clip.audio, rate, clip.start, clip.end)
        except AudioError as error:
            unreadable[clip.id] = error.reason
