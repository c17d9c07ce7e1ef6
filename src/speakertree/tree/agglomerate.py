"""Algorithm 1 of Becerril et al.: merge the two nearest nodes until one is left."""

import heapq
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from speakertree.gmm.mixtures import Mixtures, aligned_empty, to_blocks
from speakertree.gmm.simd import LANES
from speakertree.parallel import thread_map
from speakertree.settings import Tree
from speakertree.tree.tree import SpeakerTree

VARIANCE_FLOOR = 0.01  # liftered cepstra have variances of 50 to 300
SAMPLE_PER_GAUSSIAN = 400  # frames that a capped node keeps


@dataclass(frozen=True)
class Leaves:
    speakers: list[str]  # sorted, since ties between distances go to the lowest node numbers
    gmms: Mixtures
    frames: np.ndarray
    offsets: np.ndarray  # [speakers + 1] frames


class Node(NamedTuple):
    gmm: Mixtures
    blocks: np.ndarray  # its frames, or a weighted sample of them
    frames: int
    log_likelihood: float


def _union(a: Node, b: Node) -> np.ndarray:
    out = aligned_empty(len(a.blocks) + len(b.blocks), *a.blocks.shape[1:])
    return np.concatenate([a.blocks, b.blocks], out=out)


def _retrained(seed: Mixtures, blocks: np.ndarray, frames: int, iterations: int) -> Node:
    gmm = seed.fit(blocks, iterations, np.full(seed.dim, VARIANCE_FLOOR))
    return Node(gmm, blocks, frames, gmm.log_likelihood(blocks))


def merge(a: Node, b: Node, iterations: int) -> Node:
    """A node with the Gaussians of both, retrained on the frames of both."""
    return _retrained(
        Mixtures.pool([a.gmm, b.gmm], [a.frames, b.frames]), _union(a, b), a.frames + b.frames, iterations
    )


def bic_distance(a: Node, b: Node, iterations: int) -> float:
    """Equation 3. The merged model has as many parameters as the two together, so the penalty cancels."""
    return a.log_likelihood + b.log_likelihood - merge(a, b, iterations).log_likelihood


def _capped_merge(a: Node, b: Node, most: int, settings: Tree) -> Node:
    """A merge that keeps the `most` heaviest Gaussians and, once it is large, no more frames than those need."""
    gmm, frames = Mixtures.pool([a.gmm, b.gmm], [a.frames, b.frames]), a.frames + b.frames
    if len(gmm.weights) <= min(most, settings.measuring_gaussians):
        return merge(a, b, settings.iterations)
    kept, blocks = np.sort(np.argsort(-gmm.weights, kind="stable")[:most]), _union(a, b)
    weights = gmm.weights[kept]
    seed = Mixtures(weights / weights.sum(), gmm.means[kept], gmm.variances[kept], np.array([0, len(kept)]))
    wanted = min(len(blocks), len(kept) * SAMPLE_PER_GAUSSIAN // LANES)
    mass = np.cumsum(blocks[:, -1].sum(axis=1, dtype=np.float64))
    blocks = blocks[np.searchsorted(mass, (np.arange(wanted) + 0.5) * mass[-1] / wanted)]
    real = blocks[:, -1] > 0
    blocks[:, -1] = real * (frames / real.sum())
    return _retrained(seed, blocks, frames, max(settings.iterations, 1))


class _Shortlist:
    """Finds a node's likely partners from one Gaussian per node."""

    def __init__(self, count: int, dim: int) -> None:
        self.frames, self.means, self.variances = np.zeros(count), np.zeros((count, dim)), np.ones((count, dim))

    def add(self, index: int, node: Node) -> None:
        gmm = node.gmm
        self.frames[index], self.means[index] = node.frames, gmm.weights @ gmm.means
        self.variances[index] = gmm.weights @ (gmm.variances + (gmm.means - self.means[index]) ** 2)

    def nearest(self, index: int, others: np.ndarray, count: int) -> list[int]:
        """By the same distance, with single Gaussians."""
        mine = self.frames[index] / (self.frames[index] + self.frames[others, None])
        pooled = mine * self.variances[index] + (1 - mine) * self.variances[others]
        pooled += mine * (1 - mine) * (self.means[index] - self.means[others]) ** 2
        loss = self.frames[index] * np.log(pooled / self.variances[index]).sum(axis=1)
        loss += self.frames[others] * np.log(pooled / self.variances[others]).sum(axis=1)
        return others[np.argsort(loss, kind="stable")[:count]].tolist()


def build_tree(leaves: Leaves, settings: Tree) -> SpeakerTree:
    """Exact up to `exact_up_to` speakers; beyond, only shortlisted pairs are measured and nodes are capped."""
    speakers, exact = leaves.speakers, len(leaves.speakers) <= settings.exact_up_to
    frames = np.split(leaves.frames, leaves.offsets[1:-1])
    active = {leaf: _retrained(leaves.gmms[leaf], to_blocks(own), len(own), 0) for leaf, own in enumerate(frames)}
    gmms, counts, children, distances = [node.gmm for node in active.values()], list(map(len, frames)), [], []
    kept = dict(active)
    shortlist = _Shortlist(2 * len(speakers), leaves.gmms.dim)
    candidates: list[tuple[float, int, int]] = []
    # EM would overfit a capped node's sample. Weighted up, that gain makes the largest node swallow all others in turn.
    iterations = settings.iterations if exact else 0

    def pairs_with(node: int) -> list[tuple[int, int]]:
        others = [other for other in active if other != node]
        partners = others if exact else shortlist.nearest(node, np.array(others, int), settings.shortlist)
        return [(min(node, other), max(node, other)) for other in partners]

    def measure(pairs: list[tuple[int, int]]) -> None:
        def batch(start: int) -> list[float]:
            return [bic_distance(active[a], active[b], iterations) for a, b in pairs[start : start + size]]

        pairs, size = pairs[::-1], 1 + len(pairs) // 32  # the newest nodes are the largest, and must not come last
        measured = [distance for part in thread_map(batch, range(0, len(pairs), size)) for distance in part]
        for distance, pair in zip(measured, pairs, strict=True):
            heapq.heappush(candidates, (distance, *pair))

    for leaf, node in active.items():
        shortlist.add(leaf, node)
    measure(list(combinations(active, 2)) if exact else sorted({pair for leaf in active for pair in pairs_with(leaf)}))
    while len(active) > 1:  # the newest node always has a live candidate, so the heap never runs dry
        distance, a, b = heapq.heappop(candidates)
        if a not in active or b not in active:
            continue
        new = len(gmms)
        if exact:
            active[new] = kept[new] = merge(active[a], active[b], settings.iterations)
        else:  # distances are measured many times, on a small model; search needs a larger one, trained once
            active[new] = _capped_merge(active[a], active[b], settings.measuring_gaussians, settings)
            kept[new] = _capped_merge(kept[a], kept[b], settings.max_gaussians, settings)
        del active[a], active[b], kept[a], kept[b]
        shortlist.add(new, active[new])
        gmms.append(kept[new].gmm)
        counts.append(kept[new].frames)
        children.append((a, b))
        distances.append(distance)
        measure(pairs_with(new))

    merges = np.array(children, int).reshape(-1, 2)
    return SpeakerTree(speakers, merges, np.array(distances), np.array(counts), Mixtures.stack(gmms))
