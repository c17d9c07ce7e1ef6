"""From recordings to features and voice activity, in one decoding of each."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from speakertree.corpus.clips import Clip, read_clips
from speakertree.frontend import mfcc
from speakertree.frontend.speech import Speech
from speakertree.frontend.vad import detect_speech
from speakertree.ragged import offsets_of
from speakertree.settings import Vad

FILLER_BELOW_PEAK = 1e-4  # of the loudest frame's power


def _fill_digital_silence(powers: np.ndarray, live: np.ndarray) -> None:
    """Put the recording's own quietest frames where it is exactly zero, a level that no model of silence has seen."""
    real = powers[live]
    quiet = real[np.argsort(real[:, 0], kind="stable")[: 1 + len(real) // 10]]
    quiet *= min(1, FILLER_BELOW_PEAK * real[:, 0].max() / quiet[:, 0].mean())
    powers[~live] = quiet[np.arange(np.count_nonzero(~live)) * 7919 % len(quiet)]  # a prime stride shuffles them


@dataclass(frozen=True)
class Frontend:
    rate: int
    vad: dict  # the fields of settings.Vad

    def analyse(self, name: str, samples: np.ndarray) -> Speech:
        powers = mfcc.band_powers(samples, self.rate)
        live = powers[:, 0] > mfcc.POWER_FLOOR
        active = detect_speech(powers[:, 1:], live, Vad(**self.vad))
        if live.any() and not live.all():
            _fill_digital_silence(powers, live)
        return Speech([name], mfcc.cepstra(powers), active, offsets_of(len(powers)))

    def extract(self, clips: Iterable[Clip]) -> tuple[Speech, dict[str, str]]:
        """The features of the clips that can be read, and why each of the others can't."""
        unreadable: dict[str, str] = {}
        parts = [self.analyse("", np.zeros(0, np.float32)).take([])]
        parts += [self.analyse(name, samples) for name, samples in read_clips(clips, self.rate, unreadable)]
        return Speech.join(parts), unreadable
