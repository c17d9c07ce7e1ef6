"""Models and data with a known truth."""

import numpy as np

from speakertree.gmm.mixtures import Mixtures
from speakertree.ragged import offsets_of


def random_mixtures(rng, sizes, dim, spread=2.0):
    weights = np.concatenate([rng.dirichlet(np.full(size, 5.0)) for size in sizes])
    shape = (len(weights), dim)
    return Mixtures(weights, spread * rng.standard_normal(shape), rng.uniform(0.3, 2, shape), offsets_of(sizes))


def draw(rng, mixtures, count):
    """Frames, and the mixture that each came from."""
    odds = mixtures.weights.astype(float)
    chosen = rng.choice(len(odds), count, p=odds / odds.sum())
    noise = np.sqrt(mixtures.variances[chosen]) * rng.standard_normal((count, mixtures.dim))
    return (mixtures.means[chosen] + noise).astype(np.float32), mixtures.owners[chosen].astype(np.int32)
