"""Floating-point operations a second on one core: of a matrix product, and of Gaussian scoring."""

import math
import timeit
from collections.abc import Callable

import numpy as np

from speakertree.gmm.mixtures import CHUNK_FRAMES, Mixtures, to_blocks

MATRIX_SIDE, SECONDS = 2048, 2.0


def operations_per_score(dim: int) -> int:
    """Of one frame and one Gaussian, as the product [x, x^2, 1] @ W. Exponentials and logarithms count for nothing."""
    return 2 * (2 * dim + 1)


def _mean_seconds(work: Callable[[], object]) -> float:
    work()  # loads its code
    calls = math.ceil(SECONDS / timeit.timeit(work, number=1))
    return timeit.timeit(work, number=calls) / calls


def matrix_product_rate() -> float:
    left, right, out = np.random.default_rng(0).standard_normal((3, MATRIX_SIDE, MATRIX_SIDE), np.float32)
    return 2 * MATRIX_SIDE**3 / _mean_seconds(lambda: np.matmul(left, right, out=out))


def scoring_rate(gaussians: int, dim: int) -> float:
    rng = np.random.default_rng(0)
    means = rng.standard_normal((gaussians, dim))
    gmm = Mixtures(np.full(gaussians, 1 / gaussians), means, np.ones_like(means), np.array([0, gaussians]))
    blocks = to_blocks(rng.standard_normal((CHUNK_FRAMES, dim)))
    return CHUNK_FRAMES * gaussians * operations_per_score(dim) / _mean_seconds(lambda: gmm.log_likelihood(blocks))
