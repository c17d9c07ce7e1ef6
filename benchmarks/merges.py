"""The candidate merges of an exact speaker tree, and what they would cost in scikit-learn."""

import random
import warnings
from collections import defaultdict
from itertools import combinations

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.timing import timed
from speakertree.gmm.mixtures import Mixtures
from speakertree.tree.agglomerate import VARIANCE_FLOOR, Leaves
from speakertree.tree.tree import SpeakerTree

SEED, PER_STRATUM = 0, 3
LARGEST_TIMED = 2**24  # frames x Gaussians; scikit-learn holds several arrays of that size
Pair = tuple[int, int]


def candidate_sizes(tree: SpeakerTree) -> dict[Pair, int]:
    """Frames times Gaussians of every pair of nodes that the build measured."""
    active = set(range(len(tree.speakers)))
    pairs = list(combinations(sorted(active), 2))
    for new, children in enumerate(tree.children.tolist(), start=len(tree.speakers)):
        active -= set(children)
        pairs += [(other, new) for other in sorted(active)]
        active.add(new)
    frames, gaussians = tree.frames.tolist(), np.diff(tree.gmms.offsets).tolist()
    return {(a, b): (frames[a] + frames[b]) * (gaussians[a] + gaussians[b]) for a, b in pairs}


def _seconds_per_unit(tree: SpeakerTree, leaves: Leaves, pair: Pair, iterations: int) -> float:
    """Only `fit` is timed: it ends with a scoring pass, the same work as the likelihood that a merge needs."""
    start = Mixtures.pool([tree.gmms[node] for node in pair], [int(tree.frames[node]) for node in pair])
    members, count = [leaf for node in pair for leaf in tree.members[node]], len(start.weights)
    frames = np.concatenate([leaves.frames[leaves.offsets[leaf] : leaves.offsets[leaf + 1]] for leaf in members])
    frames = np.ascontiguousarray(frames[:: 1 + len(frames) * count // LARGEST_TIMED])
    peer = GaussianMixture(
        count,
        covariance_type="diag",
        tol=0,
        reg_covar=VARIANCE_FLOOR,
        max_iter=iterations,
        init_params="random_from_data",  # so that no version runs k-means before taking the start given
        weights_init=start.weights / start.weights.sum(),
        means_init=start.means,
        precisions_init=1 / start.variances,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return timed(peer.fit, frames)[0].wall / (len(frames) * count)


def estimate_scikit_learn(tree: SpeakerTree, leaves: Leaves, iterations: int) -> tuple[float, int]:
    """Seconds on one core for all candidates, and how many were timed. Each doubling of size is a stratum."""
    sizes, strata = candidate_sizes(tree), defaultdict(list)
    for pair, size in sizes.items():
        strata[size.bit_length()].append(pair)
    _seconds_per_unit(tree, leaves, (0, 1), iterations)  # its first call pays for imports
    rng, seconds, count = random.Random(SEED), 0.0, 0
    for pairs in strata.values():
        sample = rng.sample(pairs, min(PER_STRATUM, len(pairs)))
        rates = [_seconds_per_unit(tree, leaves, pair, iterations) for pair in sample]
        seconds += np.average(rates, weights=[sizes[pair] for pair in sample]) * sum(sizes[pair] for pair in pairs)
        count += len(sample)
    return float(seconds), count
