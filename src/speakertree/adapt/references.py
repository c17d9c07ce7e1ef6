"""What the reference speakers' speech says about each Gaussian. Any weighting of them is then a sum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from speakertree.adapt.evidence import Evidence
from speakertree.adapt.map import map_adapt
from speakertree.adapt.mllr import mllr
from speakertree.adapt.regression import Classes, automatic_classes
from speakertree.decode.recogniser import Recogniser, Voice
from speakertree.frontend.normalise import moments
from speakertree.frontend.speech import Speech
from speakertree.gmm.jit import kernel
from speakertree.gmm.mixtures import Mixtures
from speakertree.parallel import thread_map
from speakertree.ragged import offsets_of, sum_by
from speakertree.tree.tree import SpeakerTree

LEAST_COUNT = 0.01  # frames; a speaker's Gaussians with less are not stored
PASSES = 3
SIGNATURE_PRIOR = 10.0  # frames


@kernel
def _add_weighted(
    rows: np.ndarray, gaussians: np.ndarray, offsets: np.ndarray, weights: np.ndarray, total: np.ndarray
) -> None:
    for speaker, weight in enumerate(weights):
        if weight > 0:
            for n in range(offsets[speaker], offsets[speaker + 1]):
                row, target = rows[n], total[gaussians[n]]
                for k in range(len(row)):
                    target[k] += weight * row[k]


@dataclass(frozen=True)
class Population:
    """Each leaf's statistics under some mixtures, for the Gaussians that it used."""

    mixtures: Mixtures
    rows: np.ndarray  # [N, 1 + 2D] float32
    gaussians: np.ndarray  # [N]
    offsets: np.ndarray  # [leaves + 1]

    @classmethod
    def gather(cls, mixtures: Mixtures, leaves: int, stats_of: Callable[[int], np.ndarray]) -> Self:
        def sparse(leaf: int) -> tuple[np.ndarray, np.ndarray]:
            stats = stats_of(leaf)
            used = np.flatnonzero(stats[:, 0] >= LEAST_COUNT)
            return stats[used].astype(np.float32), used

        rows, gaussians = zip(*thread_map(sparse, range(leaves)), strict=True)
        return cls(mixtures, np.concatenate(rows), np.concatenate(gaussians), offsets_of(list(map(len, rows))))

    def stats(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The leaves' statistics, weighted and summed."""
        total, weights = self.mixtures.empty_stats(), np.ones(len(self.offsets) - 1) if weights is None else weights
        _add_weighted(self.rows, self.gaussians, self.offsets, weights.astype(np.float64), total)
        return total


def refit(mixtures: Mixtures, stats: np.ndarray, classes: Classes) -> Mixtures:
    """Move every parameter toward many speakers' statistics: MLLR reaches the Gaussians that MAP would starve."""
    return map_adapt(mllr(mixtures, stats, classes, 1000, 100)[0], stats, tau=20, variance_tau=50, weight_tau=50)


def deviations(mixtures: Mixtures, stats: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group of mixtures, its frames' summed deviations in standard deviations, and their count [groups, 1]."""
    seen = np.flatnonzero(stats[:, 0] > 0)
    counts = stats[seen, :1]
    sums = (stats[seen, 1 : 1 + mixtures.dim] - counts * mixtures.means[seen]) / np.sqrt(mixtures.variances[seen])
    totals = sum_by(groups[mixtures.owners[seen]], np.hstack([counts, sums]), groups.max() + 1)
    return totals[:, 1:], totals[:, :1]


@dataclass(frozen=True)
class References:
    tree: SpeakerTree
    plain: Population  # under the system as trained: for the paper's nodes
    fitted: Population  # under the system refitted to all references
    groups: np.ndarray  # [mixtures] the unit and state of each
    signatures: np.ndarray  # [leaves, groups, D] how each leaf deviates from `fitted`, in standard deviations

    @cached_property
    def classes(self) -> Classes:
        return automatic_classes(self.fitted.mixtures, 8)


def gather_references(
    recogniser: Recogniser, tree: SpeakerTree, leaves: Sequence[tuple[Speech, list[str]]]
) -> References:
    model = recogniser.model
    evidence = [
        Evidence(model, recogniser.pronouncer, s, recogniser.own_frames(s, moments(s)), texts) for s, texts in leaves
    ]
    stranger = recogniser.stranger()

    def start(own: Evidence) -> Voice:
        return own.fmllr(stranger, model.canonical) if model.canonical else stranger

    def under(mixtures: Mixtures) -> Population:
        return Population.gather(mixtures, len(leaves), lambda n: evidence[n].stats(voices[n].with_mixtures(mixtures)))

    voices = thread_map(start, evidence)
    plain = fitted = under(model.canonical or model.mixtures)
    classes = automatic_classes(plain.mixtures, 8)
    for _ in range(PASSES):
        fitted = under(refit(fitted.mixtures, fitted.stats(), classes))

    def signature(leaf: int) -> np.ndarray:
        sums, counts = deviations(fitted.mixtures, fitted.stats(np.arange(len(leaves)) == leaf), groups)
        return (sums / (counts + SIGNATURE_PRIOR)).astype(np.float32)

    groups = model.tying.mixture_roots
    return References(tree, plain, fitted, groups, np.stack(thread_map(signature, range(len(leaves)))))
