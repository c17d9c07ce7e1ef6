"""Voice activity by long-term spectral divergence (Ramírez et al., 2004), on mel bands."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from speakertree.settings import Vad

NOISE_SMOOTHING, NOISE_MEMORY = 9, 301  # frames


def divergence(bands: np.ndarray, live: np.ndarray, order: int) -> np.ndarray:
    """Decibels by which each frame's spectral envelope exceeds the noise. `live` is false in digital silence.

    The noise is each band's lowest level within 1.5 s, so it follows a changing background and needs no
    silence at the start.
    """
    smooth = uniform_filter1d(bands, NOISE_SMOOTHING, axis=0, mode="reflect")
    smooth[maximum_filter1d(~live, NOISE_SMOOTHING)] = np.inf
    noise = minimum_filter1d(smooth, NOISE_MEMORY, axis=0, mode="nearest")
    envelope = maximum_filter1d(bands, 2 * order + 1, axis=0, mode="nearest")
    return 10 * np.log10(np.maximum((envelope / np.maximum(noise, bands.min())).mean(axis=1), 1))


def detect_speech(bands: np.ndarray, live: np.ndarray, settings: Vad) -> np.ndarray:
    """Whether each frame of band powers [frames, bands] is speech."""
    if not live.any():
        return np.zeros(len(bands), bool)
    decibels = divergence(bands, live, settings.order)
    # In a clean recording breath and echo stand far above the noise too, so the threshold rises with the peak.
    loud = decibels > max(settings.threshold_db, settings.peak_share * decibels.max())
    if not loud.any() and not live[[0, -1]].any() and live.sum() < NOISE_MEMORY // 2:
        return live  # a noise gate has left a short sound, and no background to compare it with
    held = np.convolve(loud, np.ones(settings.hangover + 1))[: len(loud)] > 0
    return held & live
