"""A whole recogniser, and what it knows of one speaker."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from speakertree.decode.language import Language
from speakertree.frontend.normalise import normalise, normalise_each
from speakertree.frontend.speech import FRAMES_PER_SECOND, Speech, bounds_of, project
from speakertree.gmm.mixtures import Mixtures
from speakertree.gmm.transforms import apply_affine
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.search import BestPath, Search, Weighting

QUICK_SHARE = 0.85  # of the beam, with half the tokens: half the time, for about a point of WER
GRAPH_NODES = 1 << 22  # to begin with; memory is touched only as it is used
RETRY_FACTORS = (3, 30)  # of the beam, for an utterance that reached no proper end


@dataclass(frozen=True)
class Voice:
    """Everything that adaptation changes."""

    moments: np.ndarray  # of the speaker's static features, for normalisation
    mixtures: Mixtures
    transform: np.ndarray | None = None  # fMLLR [D, D + 1]

    def with_mixtures(self, mixtures: Mixtures) -> "Voice":
        return replace(self, mixtures=mixtures)

    def mapped(self, frames: np.ndarray) -> np.ndarray:
        return frames if self.transform is None else apply_affine(self.transform, frames)


class Word(NamedTuple):
    text: str
    start: float  # seconds
    end: float


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


@dataclass(frozen=True)
class Recogniser:
    model: AcousticModel
    pronouncer: Pronouncer
    language: Language
    weighting: Weighting
    beam: float
    max_active: int

    @cached_property
    def _searches(self) -> threading.local:
        """Each thread's graph. It grows as it is used, and serves every voice."""
        return threading.local()

    def stranger(self) -> Voice:
        """The voice of a speaker of whom nothing is known."""
        return Voice(np.zeros((3, self.model.typical.shape[1])), self.model.mixtures)

    def own_frames(self, speech: Speech, moments: np.ndarray) -> np.ndarray:
        """The model's input, for utterances that the moments already count."""
        return project(normalise(speech, moments, self.model.typical).frames, speech.offsets, self.model.projection)

    def new_frames(self, speech: Speech, moments: np.ndarray) -> np.ndarray:
        """The model's input, for utterances that they don't."""
        return project(
            normalise_each(speech, moments, self.model.typical).frames, speech.offsets, self.model.projection
        )

    def recognise(self, voice: Voice, speech: Speech) -> list[list[Word]]:
        return self.search(voice, speech, self.new_frames(speech, voice.moments))

    def search(self, voice: Voice, speech: Speech, frames: np.ndarray, quick: bool = False) -> list[list[Word]]:
        """The words of each utterance; none where the VAD found no speech. A first pass may be `quick`."""
        if not hasattr(self._searches, "search"):
            self._searches.search = Search(
                self.language.network, self.model.tying, self.model.stay, self.weighting, GRAPH_NODES
            )
        frames, spoken = voice.mapped(frames), np.flatnonzero(speech.has_speech)
        bounds, starts = bounds_of(speech.offsets)[spoken], np.full(len(spoken), self.language.start)
        width, most = (QUICK_SHARE * self.beam, self.max_active // 2 + 1) if quick else (self.beam, self.max_active)
        beams = [width, *(factor * self.beam for factor in RETRY_FACTORS)]
        paths = self._searches.search.run_until_complete(voice.mixtures, frames, bounds, starts, beams, most)
        found = dict(zip(spoken.tolist(), paths, strict=True))
        return [self._words(found[u]) if u in found else [] for u in range(len(speech))]

    def _words(self, path: BestPath) -> list[Word]:
        ends = (path.events["frame"] / FRAMES_PER_SECOND).tolist()
        return [
            Word(self.language.words[self.language.network.word[label]], start, end)
            for label, start, end in zip(path.events["label"].tolist(), [0.0, *ends], ends, strict=False)
            if label >= 0
        ]
