"""One new speaker's adaptation speech, with everything that several methods want from it worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speakertree.adapt.evidence import Evidence
from speakertree.decode.recogniser import Recogniser, Voice, text_of
from speakertree.frontend.normalise import moments
from speakertree.frontend.speech import Speech


@dataclass(frozen=True)
class Enrolment:
    recogniser: Recogniser
    speech: Speech
    texts: Sequence[str | None] = ()  # None for an utterance without a transcript
    known_moments: np.ndarray | None = None  # to normalise by, instead of the speech's own

    @cached_property
    def plain(self) -> Voice:
        """Normalised, and nothing more."""
        known = moments(self.speech) if self.known_moments is None else self.known_moments
        return Voice(known, self.recogniser.model.mixtures)

    @cached_property
    def frames(self) -> np.ndarray:
        return self.recogniser.own_frames(self.speech, self.plain.moments)

    def _evidence(self, texts: Sequence[str | None]) -> Evidence:
        return Evidence(self.recogniser.model, self.recogniser.pronouncer, self.speech, self.frames, texts)

    @cached_property
    def transcribed(self) -> Evidence:
        return self._evidence(self.texts or [None] * len(self.speech))

    def guessed(self, voice: Voice) -> Evidence:
        """The speech with the words that a first pass hears in it."""
        return self._evidence(
            [text_of(words) for words in self.recogniser.search(voice, self.speech, self.frames, quick=True)]
        )

    def completed(self, voice: Voice) -> Evidence:
        """Transcripts where there are any, and guesses elsewhere."""
        missing = [u for u in range(len(self.speech)) if not (self.texts and self.texts[u])]
        if not missing:
            return self.transcribed
        rest = self.speech.take(missing)
        heard = self.recogniser.search(voice, rest, self.recogniser.own_frames(rest, self.plain.moments), quick=True)
        guesses = dict(zip(missing, map(text_of, heard), strict=True))
        return self._evidence([guesses[u] if u in guesses else self.texts[u] for u in range(len(self.speech))])

    @cached_property
    def unadapted(self) -> Voice:
        return self.find_unadapted()

    def find_unadapted(self) -> Voice:
        """The system as trained. For `sat` that includes a transform, estimated without transcripts.

        Threads call this directly: before Python 3.12, all instances share one lock for a cached property.
        """
        voice, canonical = self.plain, self.recogniser.model.canonical
        if canonical is None or not self.speech.active.any():
            return voice
        return self.guessed(voice).fmllr(voice, canonical)
