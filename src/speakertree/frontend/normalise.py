"""Mean and variance normalisation over speech frames. Moments are [3, K]: counts, sums and sums of squares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speakertree.frontend.speech import CEPSTRA, Speech

PRIOR_FRAMES = 50.0


def moments(speech: Speech) -> np.ndarray:
    return _moments(speech.frames[speech.active])


def _moments(frames: np.ndarray) -> np.ndarray:
    frames = frames.astype(np.float64)
    return np.stack([np.full(frames.shape[1], len(frames)), frames.sum(axis=0), (frames * frames).sum(axis=0)])


def _mean_and_scatter(known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = known[1] / np.maximum(known[0], 1)
    return mean, np.maximum(known[2] - mean * known[1], 0)


def typical(speakers: Sequence[Speech]) -> np.ndarray:
    """The mean, and the variance within a speaker: [2, K]. It steadies estimates from a word or two."""
    each = [moments(speech) for speech in speakers]
    total = np.sum(each, axis=0)
    return np.stack([total[1], sum(_mean_and_scatter(known)[1] for known in each) + 1e-3]) / np.maximum(total[0], 1)


def _shift_and_scale(known: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, scatter = _mean_and_scatter(known)
    trust = known[0] / (known[0] + PRIOR_FRAMES)
    trust[0] = known[0, 0] > 0  # energy follows the microphone's gain, about which other speakers say nothing
    variance = (scatter + PRIOR_FRAMES * prior[1]) / (known[0] + PRIOR_FRAMES)
    trust[CEPSTRA:], variance[CEPSTRA:] = 0, prior[1, CEPSTRA:]  # an encoder has evened out its speakers already
    return (trust * mean + (1 - trust) * prior[0]).astype(np.float32), (variance**-0.5).astype(np.float32)


def normalise(speech: Speech, known: np.ndarray, prior: np.ndarray) -> Speech:
    """Normalise every utterance by the same moments."""
    shift, scale = _shift_and_scale(known, prior)
    return replace(speech, frames=(speech.frames - shift) * scale)


def normalise_each(speech: Speech, known: np.ndarray, prior: np.ndarray) -> Speech:
    """Normalise each utterance by the known moments and its own, so that it comes out the same alone as in a batch."""
    frames = np.empty_like(speech.frames)
    for own in map(slice, speech.offsets[:-1], speech.offsets[1:]):
        shift, scale = _shift_and_scale(known + _moments(speech.frames[own][speech.active[own]]), prior)
        frames[own] = (speech.frames[own] - shift) * scale
    return replace(speech, frames=frames)
