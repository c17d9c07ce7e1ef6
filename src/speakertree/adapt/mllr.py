"""Maximum-likelihood linear regression of the means (Leggetter and Woodland, 1995)."""

from dataclasses import replace

import numpy as np

from speakertree.adapt.regression import Classes
from speakertree.gmm.mixtures import Mixtures
from speakertree.gmm.transforms import apply_affine, own_statistics, weighted_scatters, with_one

# The share of a full transform's frames that each simpler form needs, richest first.
FORMS = {"full": 1.0, "block": 1 / 3, "bias": 1 / 20}
BLOCKS = 3  # statics, deltas and delta-deltas
STEADYING_FRAMES = 1.0  # the least prior: it keeps a class with few distinct Gaussians solvable


def _free(form: str, dim: int) -> np.ndarray:
    """Which entries of a transform [D, D + 1] the form may change."""
    block = np.arange(dim) * BLOCKS // dim
    square = {"full": np.ones((dim, dim), bool), "block": block[:, None] == block, "bias": np.zeros((dim, dim), bool)}
    return with_one(square[form])


def _refine(parent: np.ndarray, scatters: np.ndarray, targets: np.ndarray, prior: np.ndarray, form: str) -> np.ndarray:
    """The best transform that differs from the parent's only in the form's entries, row by row."""
    free = _free(form, len(parent))
    gradient = (targets - np.einsum("ijk,ik->ij", scatters, parent)) * free
    if form == "bias":
        return parent + gradient / (scatters[:, -1, -1:] + prior[:, -1, -1:])
    curvature = np.where(free[:, :, None] & free[:, None, :], scatters + prior, np.eye(free.shape[1]))
    return parent + np.linalg.solve(curvature, gradient[..., None])[..., 0]


def mllr(
    mixtures: Mixtures, stats: np.ndarray, classes: Classes, min_frames: float, prior_frames: float = 0.0
) -> tuple[Mixtures, dict[str, int]]:
    """The adapted mixtures, and how many transforms of each form are really in use.

    Going down the tree, a class with `min_frames` gets a full transform; with fewer it corrects its parent's by
    a block-diagonal transform or a bias, or just inherits it. The root's parent is the identity. `prior_frames`
    shrinks each transform toward its parent's.
    """
    dim, nodes = mixtures.dim, len(classes.parent)
    frames = np.bincount(classes.leaf, stats[:, 0], nodes)
    scatters, targets = np.zeros((nodes, dim, dim + 1, dim + 1)), np.zeros((nodes, dim, dim + 1))
    members = {int(node): np.flatnonzero(classes.leaf == node) for node in np.unique(classes.leaf)}
    for node, own in members.items():
        seen = own[stats[own, 0] > 1e-3]
        points, precisions = with_one(mixtures.means[seen]), 1 / mixtures.variances[seen]
        scatters[node] = weighted_scatters(points, stats[seen, :1] * precisions)
        targets[node] = (stats[seen, 1 : 1 + dim] * precisions).T @ points
    for node in range(nodes - 1, 0, -1):
        for total in (frames, scatters, targets):
            total[classes.parent[node]] += total[node]

    prior = max(prior_frames, STEADYING_FRAMES) * own_statistics(mixtures)[0]
    transforms, sources = {-1: np.eye(dim, dim + 1)}, {-1: (-1, "identity")}
    for node, parent in enumerate(classes.parent.tolist()):
        transforms[node], sources[node] = transforms[parent], sources[parent]
        if form := next((form for form, share in FORMS.items() if frames[node] >= max(share * min_frames, 1)), None):
            transforms[node] = _refine(transforms[parent], scatters[node], targets[node], prior, form)
            sources[node] = node, form
    means = np.empty_like(mixtures.means)
    for node, own in members.items():
        means[own] = apply_affine(transforms[node], mixtures.means[own])
    used = [form for _, form in {sources[node] for node in members}]
    return replace(mixtures, means=means), {form: used.count(form) for form in FORMS}
