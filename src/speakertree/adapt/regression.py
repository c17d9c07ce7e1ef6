"""Regression classes: trees over a model's Gaussians, grown from the data or from phonetics."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from speakertree.gmm.mixtures import Mixtures


class Classes(NamedTuple):
    leaf: np.ndarray  # [G] the node of each Gaussian
    parent: np.ndarray  # [nodes] parents come first; node 0 is the root

    @classmethod
    def single(cls, mixtures: Mixtures) -> "Classes":
        return cls(np.zeros(len(mixtures.weights), int), np.array([-1]))


def _split(points: np.ndarray) -> np.ndarray:
    """Which side each point falls on, after pulling the centroid apart and refining both halves."""
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(10):
        if side.all() or not side.any():
            break
        near, far = centred[~side].mean(axis=0), centred[side].mean(axis=0)
        side = centred @ (far - near) > (far @ far - near @ near) / 2
    return side


def automatic_classes(mixtures: Mixtures, leaves: int) -> Classes:
    """Centroid splitting: divide the class with the most scatter until there are enough."""
    points = mixtures.means / np.sqrt(mixtures.variances.mean(axis=0))
    leaf, parent, scatter = np.zeros(len(points), int), [-1], {0: 1.0}
    while len(parent) < 2 * leaves - 1 and scatter:
        node = max(scatter, key=scatter.__getitem__)
        del scatter[node]
        members = np.flatnonzero(leaf == node)
        side = _split(points[members])
        if side.any() and not side.all():
            for half in (members[~side], members[side]):
                leaf[half], scatter[len(parent)] = len(parent), float(len(half) * points[half].var(axis=0).sum())
                parent.append(node)
    return Classes(leaf, np.array(parent))


def phonetic_classes(gaussian_units: np.ndarray, units: Sequence[str], paths: Mapping[str, Sequence[str]]) -> Classes:
    """Each Gaussian goes by its triphone's middle phone. The units without a path are silence and noise."""
    nodes: dict[tuple[str, ...], int] = {(): 0}
    parent, leaves = [-1], []
    for unit in units:
        path = tuple(paths.get(unit, ["silence"]))
        for depth in range(1, len(path) + 1):
            if path[:depth] not in nodes:
                nodes[path[:depth]] = len(parent)
                parent.append(nodes[path[: depth - 1]])
        leaves.append(nodes[path])
    return Classes(np.array(leaves)[gaussian_units], np.array(parent))
