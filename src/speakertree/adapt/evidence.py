"""A speaker's frames with words to align them to: transcripts, or a first pass's guesses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speakertree.decode.recogniser import Voice
from speakertree.frontend.speech import Speech
from speakertree.gmm.mixtures import Mixtures
from speakertree.gmm.transforms import fmllr
from speakertree.hmm.alignment import Aligner, Alignment
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.tying import UNKNOWN
from speakertree.ragged import rows_of

FMLLR_ROUNDS = 3
FMLLR_PRIOR = 100.0  # frames


class Evidence:
    def __init__(
        self,
        model: AcousticModel,
        pronouncer: Pronouncer,
        speech: Speech,
        frames: np.ndarray,
        texts: Sequence[str | None],
    ) -> None:
        """`frames` are the model's input for `speech`. Utterances without words or without speech are left out."""
        usable = np.flatnonzero(speech.has_speech & np.array([bool(text) for text in texts], bool))
        rows, self.offsets = rows_of(speech.offsets, usable)
        self.model, self.frames = model, frames[rows]
        self.aligner = Aligner(pronouncer, [texts[u] or "" for u in usable.tolist()])

    def align(self, voice: Voice) -> Alignment:
        return self.aligner.align(self.model, voice.mapped(self.frames), self.offsets, voice.mixtures)

    def states(self, voice: Voice) -> np.ndarray:
        """Each frame's mixture; -1 in unknown words and in utterances that can't be aligned."""
        states = self.align(voice).states(self.model.tying)
        return np.where(self.model.tying.mixture_units[states] == UNKNOWN, -1, states)

    def stats(self, voice: Voice) -> np.ndarray:
        return voice.mixtures.accumulate(voice.mapped(self.frames), self.states(voice))

    def fmllr(self, voice: Voice, mixtures: Mixtures) -> Voice:
        """The voice whose transform takes the frames to `mixtures`, aligning anew in each round."""
        for _ in range(FMLLR_ROUNDS):
            states = self.model.speech_only(self.states(voice))
            transform = fmllr(mixtures, self.frames, states, FMLLR_PRIOR, voice.transform)
            voice = replace(voice, mixtures=mixtures, transform=transform)
        return voice
