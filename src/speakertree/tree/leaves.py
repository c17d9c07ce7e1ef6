"""One small GMM for each speaker."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from speakertree.gmm import kernels
from speakertree.gmm.mixtures import Mixtures, to_blocks
from speakertree.settings import SpeakerGmms
from speakertree.tree.agglomerate import VARIANCE_FLOOR


def train_leaf(frames: np.ndarray, settings: SpeakerGmms, rng: np.random.Generator) -> Mixtures:
    """Seed the Gaussians with k-means labels, then run EM."""
    count, floor = min(settings.gaussians, len(frames)), np.full(frames.shape[1], VARIANCE_FLOOR)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # identical frames are harmless
        labels = KMeans(count, n_init=1, random_state=int(rng.integers(2**31))).fit_predict(frames)
    flat = Mixtures.pool([Mixtures.flat(frames, 1)] * count, [1] * count)
    stats = flat.empty_stats()
    kernels.add_frames(np.ascontiguousarray(frames), labels.astype(np.int32), stats)
    return flat.maximise(stats, floor).fit(to_blocks(frames), settings.iterations, floor)
