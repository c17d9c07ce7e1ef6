"""Groups of unequal length laid end to end: group i is rows offsets[i]:offsets[i + 1]."""

import numpy as np
from numpy.typing import ArrayLike


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def owners(offsets: np.ndarray) -> np.ndarray:
    """The group of each row."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def rows_of(offsets: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the chosen groups, and the offsets of those groups among them."""
    lengths = offsets[groups + 1] - offsets[groups]
    chosen = offsets_of(lengths)
    return np.arange(chosen[-1]) + np.repeat(offsets[groups] - chosen[:-1], lengths), chosen


def sum_by(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Sums of the rows [N, K] of each of `count` groups, in float64."""
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1)
