"""A model's parts, estimated from frames whose alignment is fixed."""

import numpy as np

from speakertree.gmm import kernels
from speakertree.gmm.mixtures import Mixtures
from speakertree.hmm.alignment import Alignment
from speakertree.hmm.clustering import grow_tying
from speakertree.hmm.tying import STATES, UNKNOWN, Tying

VARIANCE_FLOOR = 0.01  # of the variance of all frames
SMOOTHING = 60.0  # frames of its state's average variance that each Gaussian gets
MIN_GAUSSIAN_FRAMES, MIN_STATE_FRAMES = 25, 60
SIZE_POWER = 0.4  # a state's share of the Gaussians grows as this power of its frames
EM_ITERATIONS = 4


def _sample(frames: np.ndarray) -> np.ndarray:
    return frames[:: max(1, len(frames) // 5000)]


def _floor(frames: np.ndarray) -> np.ndarray:
    return VARIANCE_FLOOR * _sample(frames).var(axis=0, dtype=np.float64) + 1e-8


def stay_probabilities(alignment: Alignment, tying: Tying) -> np.ndarray:
    visits, count = alignment.visits(tying), len(tying.mixture_roots)
    frames, entries = np.bincount(visits, alignment.durations.ravel(), count), np.bincount(visits, minlength=count)
    return np.clip(1 - (entries + 1) / (frames + 3), 0.1, 0.95)


def single_gaussians(frames: np.ndarray, states: np.ndarray, count: int) -> Mixtures:
    """A state without frames gets the Gaussian of all of them, and one with few keeps some of its variance."""
    flat = Mixtures.flat(_sample(frames), count)
    stats = np.hstack([np.ones((count, 1)), flat.means, flat.variances + flat.means**2])
    kernels.add_frames(frames, states, stats)
    return flat.maximise(stats, _floor(frames))


def _allocate(frames: np.ndarray, total: float) -> np.ndarray:
    """Gaussians per state. Scoring goes four at a time, so larger mixtures are rounded to fours."""
    share = frames**SIZE_POWER
    sizes = total * share / max(share.sum(), 1)
    sizes = np.where(sizes > 4, 4 * np.round(sizes / 4), np.round(sizes))
    return np.clip(sizes, 1, np.maximum(frames // MIN_GAUSSIAN_FRAMES, 1)).astype(int)


def reestimate(
    mixtures: Mixtures, frames: np.ndarray, states: np.ndarray, gaussians: float, rng: np.random.Generator
) -> Mixtures:
    """Split toward a total number of Gaussians, then run EM within each state."""
    sizes = _allocate(np.bincount(states + 1, minlength=len(mixtures) + 1)[1:], gaussians)
    iterations = EM_ITERATIONS if sizes.max() > 1 else 1
    return mixtures.resize(sizes, rng).fit_states(frames, states, iterations, _floor(frames), SMOOTHING)


def tie(frames: np.ndarray, alignment: Alignment, units: int, leaves: int) -> Tying:
    shape = (STATES * units, units, units, 4)
    contexts = np.repeat(alignment.contexts * (alignment.unit > UNKNOWN)[:, None], STATES, axis=0)
    seen, index = np.unique(np.ravel_multi_index((alignment.roots, *contexts.T), shape), return_inverse=True)
    stats = np.zeros((len(seen), 1 + 2 * frames.shape[1]))
    kernels.add_frames(frames, alignment.per_frame(index), stats)
    roots, *context = np.unravel_index(seen, shape)
    return grow_tying(roots, np.stack(context, axis=1), stats, units, leaves, MIN_STATE_FRAMES, _floor(frames))
