"""Threads within a job. Work is cut the same way whatever their number, so results never depend on it."""

import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import local
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

_pools = local()  # workers have none, so a nested map runs in line


def use_threads(count: int) -> None:
    _pools.pool = ThreadPoolExecutor(count) if count > 1 else None


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    pool = getattr(_pools, "pool", None)
    return list(pool.map(function, items) if pool else map(function, items))


def spans(offsets: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Runs of consecutive groups that hold about `size` rows each; group i is rows offsets[i]:offsets[i + 1]."""
    cuts = np.unique([0, *np.searchsorted(offsets, np.arange(size, offsets[-1], size)), len(offsets) - 1]).tolist()
    return list(itertools.pairwise(cuts))
