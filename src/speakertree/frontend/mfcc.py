"""MFCCs of 25 ms Hamming windows every 10 ms: python_speech_features' definition, in float32."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from python_speech_features import get_filterbanks, lifter

from speakertree.frontend.speech import CEPSTRA

WINDOW_SECONDS, STEP_SECONDS = 0.025, 0.010
BANDS, LIFTER, PREEMPHASIS = 26, 22, 0.97
POWER_FLOOR = 1e-20  # far below one bit of 24-bit audio; only keeps the logarithm finite
CHUNK = 256  # frames whose spectra stay in the processor's cache


@cache
def _analysis(rate: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The window, the FFT size, and the filters [bins, 1 + BANDS], of which the first sums all power."""
    width = round(WINDOW_SECONDS * rate)
    size = 1 << (width - 1).bit_length()
    filters = np.vstack([np.ones(size // 2 + 1), get_filterbanks(BANDS, size, rate)]) / size
    return np.hamming(width).astype(np.float32), size, np.ascontiguousarray(filters.T, np.float32)


def band_powers(samples: np.ndarray, rate: int) -> np.ndarray:
    """Each whole window's total power, then its power in each mel band: [frames, 1 + BANDS]."""
    window, size, filters = _analysis(rate)
    if len(samples) < len(window):
        return np.empty((0, 1 + BANDS), np.float32)
    emphasised = samples.astype(np.float32)
    emphasised[1:] -= np.float32(PREEMPHASIS) * emphasised[:-1]
    frames = sliding_window_view(emphasised, len(window))[:: round(STEP_SECONDS * rate)]
    powers = np.empty((len(frames), 1 + BANDS), np.float32)
    padded = np.zeros((CHUNK, size), np.float32)
    for start in range(0, len(frames), CHUNK):
        chunk = frames[start : start + CHUNK]
        np.einsum("fs,s->fs", chunk, window, out=padded[: len(chunk), : len(window)])
        spectrum = np.abs(scipy.fft.rfft(padded[: len(chunk)]))
        np.matmul(np.square(spectrum, out=spectrum), filters, out=powers[start : start + CHUNK])
    return np.maximum(powers, POWER_FLOOR, out=powers)


@cache
def _cosines() -> np.ndarray:
    matrix = np.zeros((1 + BANDS, CEPSTRA), np.float32)
    matrix[1:, 1:] = lifter(scipy.fft.dct(np.eye(BANDS), norm="ortho")[:, :CEPSTRA], LIFTER)[:, 1:]
    matrix[0, 0] = 1
    return matrix


def cepstra(powers: np.ndarray) -> np.ndarray:
    """Log energy and c1 to c12: [frames, CEPSTRA]."""
    return np.log(powers) @ _cosines()
