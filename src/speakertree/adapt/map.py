"""Maximum a posteriori adaptation (Gauvain and Lee, 1994), and variance scaling."""

from dataclasses import replace

import numpy as np

from speakertree.gmm.mixtures import Mixtures
from speakertree.ragged import sum_by


def _scatter(stats: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Each Gaussian's summed squared deviation from `means`."""
    sums, squares = np.hsplit(stats[:, 1:], 2)
    return np.maximum(squares - means * (2 * sums - stats[:, :1] * means), 0)


def map_adapt(
    prior: Mixtures, stats: np.ndarray, tau: float, variance_tau: float | None = None, weight_tau: float | None = None
) -> Mixtures:
    """Move toward the statistics; each tau is the prior's weight in frames. None leaves that parameter alone."""
    seen = np.flatnonzero(stats[:, 0] > 0)
    own, counts = stats[seen], stats[seen, :1]
    weights, means, variances = prior.weights, prior.means.copy(), prior.variances
    means[seen] = (tau * prior.means[seen] + own[:, 1 : 1 + prior.dim]) / (tau + counts)
    if variance_tau is not None:
        variances = variances.copy()
        spread = variance_tau * variances[seen] + tau * (means[seen] - prior.means[seen]) ** 2
        variances[seen] = (spread + _scatter(own, means[seen])) / (variance_tau + counts)
    if weight_tau is not None:
        weights = weight_tau * weights + stats[:, 0]
        weights = weights / prior.per_mixture(weights)[prior.owners]
    return Mixtures(weights, means, variances, prior.offsets)


def shift_groups(mixtures: Mixtures, stats: np.ndarray, groups: np.ndarray, prior_frames: float) -> Mixtures:
    """Move the means of each group of mixtures [S] by their frames' average deviation, unseen Gaussians included."""
    seen = np.flatnonzero(stats[:, 0] > 0)
    counts, group = stats[seen, :1], groups[mixtures.owners]
    deviation = stats[seen, 1 : 1 + mixtures.dim] - counts * mixtures.means[seen]
    totals = sum_by(group[seen], np.hstack([counts, deviation]), groups.max() + 1)
    return replace(
        mixtures, means=mixtures.means + (totals[:, 1:] / (totals[:, :1] + prior_frames)).astype(np.float32)[group]
    )


def scale_variances(mixtures: Mixtures, stats: np.ndarray, prior_frames: float) -> Mixtures:
    """Multiply each dimension's variances by the one factor that fits the statistics best."""
    seen = np.flatnonzero(stats[:, 0] > 0)
    deviation = (_scatter(stats[seen], mixtures.means[seen]) / mixtures.variances[seen]).sum(axis=0)
    return replace(
        mixtures, variances=mixtures.variances * (deviation + prior_frames) / (stats[:, 0].sum() + prior_frames)
    )
