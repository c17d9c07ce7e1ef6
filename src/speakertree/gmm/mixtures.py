"""A set of diagonal GMMs, their statistics and their training. A single GMM is a set of one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from speakertree.gmm import kernels
from speakertree.gmm.simd import LANES
from speakertree.parallel import spans, thread_map
from speakertree.ragged import offsets_of, owners

CHUNK_FRAMES = 16384  # the frames of one task; their blocks stay in cache through several EM iterations
SPLIT_DISTANCE = 0.2  # standard deviations


def aligned_empty(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    memory = np.empty(size + LANES, np.float32)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + size].reshape(shape)


def to_blocks(frames: np.ndarray) -> np.ndarray:
    """Frames [T, D] in the kernels' layout. The blocks of two sets of frames concatenate to those of their union."""
    return _grouped_blocks(np.ascontiguousarray(frames, np.float32), np.arange(len(frames)), offsets_of(len(frames)))[0]


def _grouped_blocks(frames: np.ndarray, rows: np.ndarray, row_offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    block_offsets = offsets_of(-(-np.diff(row_offsets) // LANES))
    blocks = aligned_empty(block_offsets[-1], frames.shape[1] + 1, LANES)
    kernels.fill_groups(frames, rows, row_offsets, blocks, block_offsets)
    return blocks, block_offsets


@dataclass(frozen=True)
class Mixtures:
    weights: np.ndarray  # [G] float32, summing to 1 within each mixture
    means: np.ndarray  # [G, D] float32
    variances: np.ndarray  # [G, D] float32
    offsets: np.ndarray  # [S + 1] int64: mixture s owns Gaussians offsets[s]:offsets[s + 1]

    def __post_init__(self) -> None:
        for name in ("weights", "means", "variances"):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), np.float32))

    @classmethod
    def flat(cls, frames: np.ndarray, count: int) -> Self:
        """`count` copies of the one Gaussian that fits the frames."""
        mean, variance = frames.mean(axis=0, dtype=np.float64), frames.var(axis=0, dtype=np.float64) + 1e-6
        return cls(np.ones(count), np.tile(mean, (count, 1)), np.tile(variance, (count, 1)), np.arange(count + 1))

    @classmethod
    def pool(cls, parts: Sequence["Mixtures"], shares: Sequence[float]) -> Self:
        """One GMM with all the Gaussians of several."""
        weights = np.concatenate([part.weights * share for part, share in zip(parts, shares, strict=True)])
        means, variances = np.concatenate([p.means for p in parts]), np.concatenate([p.variances for p in parts])
        return cls(weights / sum(shares), means, variances, np.array([0, len(weights)]))

    @classmethod
    def stack(cls, gmms: Sequence["Mixtures"]) -> Self:
        """The set of several single GMMs."""
        weights, means, variances = zip(*((gmm.weights, gmm.means, gmm.variances) for gmm in gmms), strict=True)
        return cls(np.concatenate(weights), np.vstack(means), np.vstack(variances), offsets_of(list(map(len, weights))))

    def __getitem__(self, mixture: int) -> Self:
        own = slice(*self.offsets[mixture : mixture + 2])
        return type(self)(self.weights[own], self.means[own], self.variances[own], offsets_of(own.stop - own.start))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def dim(self) -> int:
        return self.means.shape[1]

    @cached_property
    def owners(self) -> np.ndarray:
        """The mixture of each Gaussian."""
        return owners(self.offsets)

    @cached_property
    def packed(self) -> np.ndarray:
        packed = np.empty((len(self.weights), 2 * self.dim + 1), np.float32)
        kernels.pack(self.weights, self.means, self.variances, 0, len(packed), packed)
        return packed

    @cached_property
    def _largest(self) -> int:
        return int((self.offsets[1:] - self.offsets[:-1]).max())

    def workspace(self) -> np.ndarray:
        return aligned_empty(kernels.TILE * (self._largest + 4) * LANES)

    def empty_stats(self) -> np.ndarray:
        """Count, sums and sums of squares of each Gaussian: [G, 1 + 2D]. Statistics of different frames add."""
        return np.zeros((len(self.weights), 1 + 2 * self.dim))

    def per_mixture(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.offsets[:-1])

    def log_likelihood(self, blocks: np.ndarray, mixture: int = 0, work: np.ndarray | None = None) -> float:
        """Many calls in a row may share one `workspace` as `work`."""
        work = self.workspace() if work is None else work
        return kernels.score(self.packed, self.offsets[mixture], self.offsets[mixture + 1], blocks, work)

    def _each_chunk(self, frames: np.ndarray, states: np.ndarray, task: Callable[..., float | None]) -> list:
        """Sort frames by mixture (state -1 is left out), and run `task` on runs of whole mixtures."""
        narrow = states.astype(np.int16) if len(self) < 2**15 else states  # numpy sorts 16 bits in linear time
        order = np.argsort(narrow, kind="stable")[np.count_nonzero(states < 0) :]
        row_offsets = offsets_of(np.bincount(states + 1, minlength=len(self) + 1)[1:])
        frames = np.ascontiguousarray(frames, np.float32)

        def run(span: tuple[int, int]) -> float | None:
            own = slice(span[0], span[1] + 1)
            return task(self.offsets[own], *_grouped_blocks(frames, order, row_offsets[own]), order, row_offsets[own])

        return thread_map(run, spans(row_offsets, CHUNK_FRAMES))

    def accumulate(self, frames: np.ndarray, states: np.ndarray) -> np.ndarray:
        """The statistics of frames [T, D] that belong to the mixtures `states` [T]."""
        stats, packed = self.empty_stats(), self.packed

        def task(offsets: np.ndarray, blocks: np.ndarray, block_offsets: np.ndarray, *_: np.ndarray) -> None:
            kernels.accumulate(packed, offsets, blocks, block_offsets, self.workspace(), stats)

        self._each_chunk(frames, states, task)
        return stats

    def best_gaussians(self, frames: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Each frame's likeliest Gaussian within its own mixture, or -1."""
        chosen, packed = np.full(len(frames), -1), self.packed

        def task(
            offsets: np.ndarray, blocks: np.ndarray, block_offsets: np.ndarray, order: np.ndarray, rows: np.ndarray
        ) -> None:
            best = np.empty((len(blocks), LANES), np.int64)
            kernels.best_gaussians(packed, offsets, blocks, block_offsets, self.workspace(), best)
            chosen[order[rows[0] : rows[-1]]] = best[blocks[:, -1] > 0]

        self._each_chunk(frames, states, task)
        return chosen

    def _copy(self) -> Self:
        return type(self)(self.weights.copy(), self.means.copy(), self.variances.copy(), self.offsets)

    def _fit_in_place(
        self,
        offsets: np.ndarray,
        blocks: np.ndarray,
        block_offsets: np.ndarray,
        iterations: int,
        floor: np.ndarray,
        smoothing: float,
        stats: np.ndarray,
    ) -> None:
        parameters = self.weights, self.means, self.variances
        scratch = self.packed, self.workspace(), stats
        kernels.fit(*parameters, offsets, blocks, block_offsets, iterations, floor, float(smoothing), *scratch)

    def fit(self, blocks: np.ndarray, iterations: int, floor: np.ndarray) -> Self:
        """EM on a single GMM; `floor` [D], in float64, bounds the variances."""
        fitted = self._copy()
        fitted._fit_in_place(self.offsets, blocks, np.array([0, len(blocks)]), iterations, floor, 0, self.empty_stats())
        return fitted

    def fit_states(
        self, frames: np.ndarray, states: np.ndarray, iterations: int, floor: np.ndarray, smoothing: float
    ) -> Self:
        """EM on every mixture, each with its own frames."""
        fitted, stats = self._copy(), self.empty_stats()
        _ = fitted.packed  # made before the threads that share it start

        def task(offsets: np.ndarray, blocks: np.ndarray, block_offsets: np.ndarray, *_: np.ndarray) -> None:
            fitted._fit_in_place(offsets, blocks, block_offsets, iterations, floor, smoothing, stats)

        self._each_chunk(frames, states, task)
        return fitted

    def maximise(self, stats: np.ndarray, floor: np.ndarray, smoothing: float = 0.0) -> Self:
        """The maximum-likelihood parameters for the statistics."""
        new = self._copy()
        kernels.maximise(stats, self.offsets, floor, float(smoothing), new.weights, new.means, new.variances)
        return new

    def resize(self, sizes: np.ndarray, rng: np.random.Generator) -> Self:
        """Move each mixture toward its wanted size, by splitting its heaviest Gaussians or dropping its lightest."""
        order = np.lexsort((-self.weights, self.owners))
        rank = np.arange(len(order)) - self.offsets[self.owners]
        wanted, present = sizes[self.owners], np.diff(self.offsets)[self.owners]
        copies = (rank < wanted).astype(int) + (rank < wanted - present)
        source, offsets = np.repeat(order, copies), offsets_of(self.per_mixture(copies))
        weights = self.weights[source] / np.repeat(copies, copies)
        means, variances = self.means[source], self.variances[source]
        twins = offsets_of(copies)[:-1][copies == 2]
        step = SPLIT_DISTANCE * np.sqrt(variances[twins]) * rng.standard_normal((len(twins), self.dim), np.float32)
        means[twins] += step
        means[twins + 1] -= step
        return type(self)(weights / np.add.reduceat(weights, offsets[:-1])[owners(offsets)], means, variances, offsets)
