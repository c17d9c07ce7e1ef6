"""Voice activity by long-term spectral divergence (Ramírez et al., 2004), on mel bands."""

import numpy as np

from speakertree.settings import Vad

NOISE_SMOOTHING, NOISE_MEMORY = 9, 301  # frames


def _extremes(pick: np.ufunc, rows: np.ndarray, width: int) -> np.ndarray:
    """The minimum or maximum of the `width` rows around each. By doubling spans, in a third of scipy's time."""
    rows, span = rows.take(np.arange(-(width // 2), len(rows) + width // 2), axis=0, mode="clip"), 1
    while span < width:
        step = min(span, width - span)
        rows, span = pick(rows[:-step], rows[step:]), span + step
    return rows


def _smoothed(rows: np.ndarray) -> np.ndarray:
    """The mean of the rows around each, mirrored at both ends."""
    mirrored = rows.take(np.pad(np.arange(len(rows)), NOISE_SMOOTHING // 2, "symmetric"), axis=0)
    total = mirrored[: len(rows)].copy()
    for first in range(1, NOISE_SMOOTHING):
        total += mirrored[first : first + len(rows)]
    return total / NOISE_SMOOTHING


def divergence(bands: np.ndarray, live: np.ndarray, order: int) -> np.ndarray:
    """Decibels by which each frame's spectral envelope exceeds the noise. `live` is false in digital silence.

    The noise is each band's lowest level within 1.5 s, so it follows a changing background and needs no
    silence at the start.
    """
    bands = np.ascontiguousarray(bands)
    smooth = _smoothed(bands)
    smooth[_extremes(np.maximum, ~live, NOISE_SMOOTHING)] = np.inf
    noise, envelope = _extremes(np.minimum, smooth, NOISE_MEMORY), _extremes(np.maximum, bands, 2 * order + 1)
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
