"""One small GMM for each speaker."""

import warnings
from collections.abc import Mapping

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from speakertree.gmm import kernels
from speakertree.gmm.mixtures import Mixtures, to_blocks
from speakertree.ragged import offsets_of
from speakertree.seeding import seed_for
from speakertree.settings import SpeakerGmms
from speakertree.tree.agglomerate import VARIANCE_FLOOR, Leaves


def _train_leaf(frames: np.ndarray, settings: SpeakerGmms, seed: int) -> Mixtures:
    """Seed the Gaussians with k-means labels, then run EM."""
    count, floor = min(settings.gaussians, len(frames)), np.full(frames.shape[1], VARIANCE_FLOOR)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # identical frames are harmless
        labels = KMeans(count, n_init=1, random_state=seed % 2**32).fit_predict(frames)
    flat = Mixtures.pool([Mixtures.flat(frames, 1)] * count, [1] * count)
    stats = flat.empty_stats()
    kernels.add_frames(np.ascontiguousarray(frames), labels.astype(np.int32), stats)
    return flat.maximise(stats, floor).fit(to_blocks(frames), settings.iterations, floor)


def train_leaves(frames: Mapping[str, np.ndarray], settings: SpeakerGmms, seed: int) -> Leaves:
    speakers = sorted(frames)
    gmms = Mixtures.stack([_train_leaf(frames[speaker], settings, seed_for(seed, speaker)) for speaker in speakers])
    ordered = [frames[speaker] for speaker in speakers]
    return Leaves(speakers, gmms, np.concatenate(ordered), offsets_of(list(map(len, ordered))))
