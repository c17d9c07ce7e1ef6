"""Linear maps of features that suit diagonal Gaussians: LDA, MLLT and fMLLR."""

import numpy as np

from speakertree.gmm import kernels
from speakertree.gmm.jit import kernel
from speakertree.gmm.mixtures import Mixtures

CHUNK = 256  # points whose outer products stay in cache


def with_one(points: np.ndarray) -> np.ndarray:
    """Points [N, D] extended to [N, D + 1], so that a matrix [D, D + 1] is an affine map."""
    return np.hstack([points, np.ones((len(points), 1), points.dtype)])


def apply_affine(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    transform = transform.astype(np.float32)
    return points @ transform[:, :-1].T + transform[:, -1]


def weighted_scatters(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """sum_n weights[n, i] * outer(points[n], points[n]) for each i: [I, K, K], by one matrix product a chunk."""
    points, weights = np.ascontiguousarray(points, np.float32), weights.astype(np.float32, copy=False)
    rows, columns = np.tril_indices(points.shape[1])
    products, triangles = np.empty((CHUNK, len(rows)), np.float32), np.zeros((weights.shape[1], len(rows)))
    for start in range(0, len(points), CHUNK):
        chunk = points[start : start + CHUNK]
        kernels.outer_products(chunk, products)
        triangles += weights[start : start + CHUNK].T @ products[: len(chunk)]
    place = np.empty((points.shape[1],) * 2, int)
    place[rows, columns] = place[columns, rows] = np.arange(len(rows))
    return triangles.take(place, axis=1)


def lda(scatter: np.ndarray, class_sums: np.ndarray, class_counts: np.ndarray, dim: int) -> np.ndarray:
    """The projection [K, dim] that best separates the classes and whitens within them. `scatter` is sum(x x')."""
    seen, frames = class_counts > 0, class_counts.sum()
    of_means = (class_sums[seen].T / class_counts[seen]) @ class_sums[seen] / frames
    mean = class_sums.sum(axis=0) / frames
    within, between = scatter / frames - of_means, of_means - np.outer(mean, mean)
    whiten = np.linalg.inv(np.linalg.cholesky(within + np.diag(1e-4 * within.diagonal() + 1e-9)))
    _, directions = np.linalg.eigh(whiten @ between @ whiten.T)
    return whiten.T @ directions[:, ::-1][:, :dim]


@kernel
def _sweep_rows(
    transform: np.ndarray, inverse: np.ndarray, spreads: np.ndarray, pulls: np.ndarray, count: float, work: np.ndarray
) -> None:
    """One pass of Gales' row-by-row update (1998). `inverse`, of the square part, follows by rank-one steps."""
    dim, width = transform.shape
    cofactor, direction, change = work[0], work[1], work[2]
    for i in range(dim):
        for j in range(dim):
            cofactor[j] = inverse[j, i]
        quadratic = linear = 0.0
        for k in range(width):
            direction[k] = 0
        for j in range(dim):
            for k in range(width):
                direction[k] += spreads[i, j, k] * cofactor[j]
        for j in range(dim):
            quadratic += direction[j] * cofactor[j]
            linear += pulls[i, j] * cofactor[j]
        # Of the two roots, this one keeps the determinant's sign.
        step = (np.sqrt(linear * linear + 4 * quadratic * count) - linear) / (2 * quadratic)
        for k in range(dim):
            change[k] = 0
        for j in range(width):
            new = step * direction[j] + pulls[i, j]
            moved, transform[i, j] = new - transform[i, j], new
            if j < dim:
                for k in range(dim):
                    change[k] += moved * inverse[j, k]
        gain = 1 + change[i]
        for j in range(dim):
            for k in range(dim):
                inverse[j, k] -= cofactor[j] / gain * change[k]


def _maximise_rows(start: np.ndarray, scatters: np.ndarray, targets: np.ndarray, count: float) -> np.ndarray:
    """The W that maximises count * log det + sum_i (w_i . targets_i - w_i' scatters_i w_i / 2)."""
    transform, spreads = start.copy(), np.linalg.inv(scatters)
    inverse, pulls = np.linalg.inv(start[:, : len(start)]), np.einsum("ijk,ik->ij", spreads, targets)
    work = np.empty((3, start.shape[1]))
    for _ in range(20):
        _sweep_rows(transform, inverse, spreads, pulls, float(count), work)
    return transform


def mllt(mixtures: Mixtures, frames: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The rotation [D, D] under which the Gaussians are most nearly diagonal (semi-tied covariances)."""
    best = mixtures.best_gaussians(frames, states)
    frames, best = frames[best >= 0], best[best >= 0]
    identity = np.eye(mixtures.dim)
    scatters = weighted_scatters(frames - mixtures.means[best], 1 / mixtures.variances[best]) + identity
    return _maximise_rows(identity, scatters, 0 * identity, len(frames) + 1)


def fmllr(
    mixtures: Mixtures, frames: np.ndarray, states: np.ndarray, prior_frames: float, start: np.ndarray | None = None
) -> np.ndarray:
    """The affine map [D, D + 1] of the frames that the mixtures like best; state -1 is left out.

    The prior is `prior_frames` frames drawn from the model itself, whose best map is the identity. So little
    speech gives a small change, and none gives none.
    """
    frames, states = frames[states >= 0], states[states >= 0]
    start = np.eye(mixtures.dim, mixtures.dim + 1) if start is None else start
    if not len(frames):
        return start
    best = mixtures.best_gaussians(apply_affine(start, frames), states)
    precisions, points = 1 / mixtures.variances[best], with_one(frames)
    scatters = weighted_scatters(points, precisions)
    targets = ((precisions * mixtures.means[best]).T @ points).astype(np.float64)
    prior_scatters, prior_targets = own_statistics(mixtures)
    scatters, targets = scatters + prior_frames * prior_scatters, targets + prior_frames * prior_targets
    return _maximise_rows(start, scatters, targets, len(frames) + prior_frames)


def own_statistics(mixtures: Mixtures) -> tuple[np.ndarray, np.ndarray]:
    """The fMLLR statistics expected of one frame drawn from the mixtures, taken over a sample of Gaussians."""
    sample = slice(None, None, max(1, len(mixtures.weights) // 512))
    weights, means, variances = mixtures.weights[sample], mixtures.means[sample], mixtures.variances[sample]
    precisions = weights[:, None] / weights.sum() / variances
    scatters, diagonal = weighted_scatters(with_one(means), precisions), np.arange(mixtures.dim)
    scatters[:, diagonal, diagonal] += precisions.T @ variances
    return scatters, (precisions * means).T @ with_one(means)
