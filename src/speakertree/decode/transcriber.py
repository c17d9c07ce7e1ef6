"""A recogniser for one speaker: the model file that users take home."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from speakertree import store
from speakertree.corpus.atomic import replacing
from speakertree.corpus.audio import read_audio
from speakertree.decode.language import Language, read_phrases
from speakertree.decode.recogniser import Recogniser, Voice, Word, text_of
from speakertree.frontend.extract import Frontend
from speakertree.frontend.speech import FRAMES_PER_SECOND, Speech, runs
from speakertree.pretrained.encoder import Encoder

# A longer recording is cut at pauses. A shorter one stays whole, as in the studies, however slowly it is said.
LONG_SECONDS, LONG_SECONDS_FOR_WORDS = 40, 8
PIECE_FRAMES, PAUSE_FRAMES = 2000, 50  # the longest piece, if it has a pause; the pause that always parts two
MARGIN_FRAMES = 25  # of silence kept beside a piece


@dataclass(frozen=True)
class Transcript:
    words: list[Word]
    seconds: float

    @property
    def text(self) -> str:
        return text_of(self.words)


def _pieces(active: np.ndarray) -> list[tuple[int, int]]:
    """Cut at the longest pause, until pieces are short and hold no long pause."""
    stretches = runs(active)
    pauses = stretches[1:, 0] - stretches[:-1, 1]
    pieces, waiting = [], [(0, len(stretches) - 1)]
    while waiting:
        first, last = waiting.pop()
        start, end = stretches[first, 0], stretches[last, 1]
        cut = first + int(pauses[first:last].argmax()) if last > first else None
        if cut is not None and (end - start > PIECE_FRAMES or pauses[cut] >= PAUSE_FRAMES):
            waiting += [(cut + 1, last), (first, cut)]
        else:
            before = min(MARGIN_FRAMES, pauses[first - 1] // 2 if first else start)
            after = min(MARGIN_FRAMES, pauses[last] // 2 if last < len(pauses) else len(active) - end)
            pieces.append((int(start - before), int(end + after)))
    return pieces


@dataclass(frozen=True)
class Transcriber:
    frontend: Frontend
    recogniser: Recogniser
    voice: Voice
    about: dict  # how it was made: method, seconds, path, node, excluded
    encoder: Encoder | None = None

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as partial:
            store.save(self, partial)

    def with_words(self, path: str | Path) -> Self:
        """The same voice, listening for one of the lines of a text file."""
        pronouncer = self.recogniser.pronouncer
        language = Language.of(read_phrases(path, pronouncer), pronouncer)
        return replace(self, recogniser=replace(self.recogniser, language=language))

    def transcribe(self, audio: str | Path, start: float = 0.0, end: float | None = None) -> Transcript:
        """The words in a recording, or in a part of it; times count from `start`."""
        samples = read_audio(audio, self.frontend.rate, start, end)
        whole, words = self.frontend.analyse(str(audio), samples), []
        recogniser, pieces = self.recogniser, [(0, len(whole.frames))]
        language = recogniser.language
        single_words = language.is_grammar and not language.has_long_phrases
        if whole.active.any() and whole.seconds > (LONG_SECONDS_FOR_WORDS if single_words else LONG_SECONDS):
            pieces = _pieces(whole.active)
            recogniser = replace(recogniser, language=language.repeatable()) if language.is_grammar else recogniser
        for first, last in pieces if whole.active.any() else []:
            piece = Speech(whole.ids, whole.frames[first:last], whole.active[first:last], np.array([0, last - first]))
            if self.encoder:
                step = self.frontend.rate // FRAMES_PER_SECOND
                own = samples[first * step : last * step if last < len(whole.frames) else None]
                piece = self.encoder.extend(piece, {whole.ids[0]: own}, self.frontend.rate)
            shift = first / FRAMES_PER_SECOND
            (heard,) = recogniser.recognise(self.voice, piece)
            words += [Word(word.text, round(word.start + shift, 2), round(word.end + shift, 2)) for word in heard]
        return Transcript(words, len(samples) / self.frontend.rate)
