"""The hot loops of the diagonal GMM, 16 frames at a time.

A block is [D + 1, LANES]: 16 frames side by side, then their weights (0 for padding).
A packed Gaussian is 2D + 1 numbers (a_1, b_1, ... a_D, b_D, c), with log(weight * density) = c - sum((a x + b)^2).
Statistics are [1 + 2D]: the count, the sums and the sums of squares.
"""

import math
from typing import Any

import numpy as np

from speakertree.gmm import simd
from speakertree.gmm.jit import inline, kernel
from speakertree.gmm.simd import LANES

Array = np.ndarray
TILE = 16  # blocks whose posteriors are held at once
NEVER = -1e30


@kernel
def pack(weights: Array, means: Array, variances: Array, first: int, end: int, packed: Array) -> None:
    dim = means.shape[1]
    for g in range(first, end):
        volume = 1.0  # a product of scales near 1, so that one logarithm serves 16 dimensions
        constant = math.log(weights[g]) - 0.5 * dim * math.log(math.pi)
        for d in range(dim):
            scale = 1 / math.sqrt(2 * variances[g, d])
            packed[g, 2 * d], packed[g, 2 * d + 1] = scale, -scale * means[g, d]
            volume *= scale
            if d % 16 == 15:
                constant, volume = constant + math.log(volume), 1.0
        packed[g, 2 * dim] = constant + math.log(volume)


@inline
def _add_distance(packed: Array, at: int, x: Any, distance: Any) -> Any:
    z = simd.multiply_add(x, simd.broadcast(packed, at), simd.broadcast(packed, at + 1))
    return simd.multiply_add(z, z, distance)


@inline
def _score_four(packed: Array, g: int, end: int, blocks: Array, block: int) -> tuple[Any, Any, Any, Any]:
    """Gaussians g to g + 3 on one block; those from `end` on score NEVER. Four sums keep the multipliers busy."""
    width, dim = packed.shape[1], blocks.shape[1] - 1
    at0, at1, at2, at3 = g * width, min(g + 1, end - 1) * width, min(g + 2, end - 1) * width, (end - 1) * width
    at3 = min(at3, at0 + 3 * width)
    d0 = simd.splat(0)
    d1 = simd.splat(0 if g + 1 < end else -NEVER)
    d2 = simd.splat(0 if g + 2 < end else -NEVER)
    d3 = simd.splat(0 if g + 3 < end else -NEVER)
    for d in range(dim):
        x = simd.load(blocks, (block * (dim + 1) + d) * LANES)
        d0 = _add_distance(packed, at0 + 2 * d, x, d0)
        d1 = _add_distance(packed, at1 + 2 * d, x, d1)
        d2 = _add_distance(packed, at2 + 2 * d, x, d2)
        d3 = _add_distance(packed, at3 + 2 * d, x, d3)
    return (
        simd.subtract(simd.broadcast(packed, at0 + 2 * dim), d0),
        simd.subtract(simd.broadcast(packed, at1 + 2 * dim), d1),
        simd.subtract(simd.broadcast(packed, at2 + 2 * dim), d2),
        simd.subtract(simd.broadcast(packed, at3 + 2 * dim), d3),
    )


@inline
def _score_each(packed: Array, first: int, end: int, blocks: Array, block: int, scores: Array, at: int) -> Any:
    """Write each Gaussian's scores to `scores` from offset `at` on, in fours, and return their maximum."""
    peak = simd.splat(NEVER)
    for g in range(first, end, 4):
        s0, s1, s2, s3 = _score_four(packed, g, end, blocks, block)
        out = at + (g - first) * LANES
        simd.store(scores, out, s0)
        simd.store(scores, out + LANES, s1)
        simd.store(scores, out + 2 * LANES, s2)
        simd.store(scores, out + 3 * LANES, s3)
        peak = simd.maximum(peak, simd.maximum(simd.maximum(s0, s1), simd.maximum(s2, s3)))
    return peak


@inline
def _share_out(packed: Array, first: int, end: int, blocks: Array, block: int, shares: Array, at: int) -> Any:
    """Write each Gaussian's density, over the greatest, to `shares`. Returns that one's logarithm, and their sum."""
    peak = _score_each(packed, first, end, blocks, block, shares, at)
    mass = simd.splat(0)
    for out in range(at, at + (end - first) * LANES, LANES):
        share = simd.exp(simd.subtract(simd.load(shares, out), peak))
        simd.store(shares, out, share)
        mass = simd.add(mass, share)
    return peak, mass


@inline
def score_block(packed: Array, first: int, end: int, blocks: Array, block: int, shares: Array) -> Any:
    """A mixture's log-likelihoods of one block."""
    peak, mass = _share_out(packed, first, end, blocks, block, shares, np.int64(0))
    return simd.add(peak, simd.log(mass))


@kernel
def fill_blocks(frames: Array, rows: Array, blocks: Array, block: int) -> None:
    """Copy the frames at `rows` into consecutive blocks."""
    dim = frames.shape[1]
    for n in range((len(rows) + LANES - 1) // LANES * LANES):
        row, target, lane = np.uint64(rows[min(n, len(rows) - 1)]), np.uint64(block + n // LANES), np.uint64(n % LANES)
        for d in range(np.uint64(dim)):
            blocks[target, d, lane] = frames[row, d]
        blocks[target, dim, lane] = n < len(rows)


@kernel
def fill_groups(frames: Array, rows: Array, row_offsets: Array, blocks: Array, block_offsets: Array) -> None:
    for group in range(len(row_offsets) - 1):
        fill_blocks(frames, rows[row_offsets[group] : row_offsets[group + 1]], blocks, block_offsets[group])


@kernel
def score(packed: Array, first: int, end: int, blocks: Array, shares: Array) -> float:
    """The total log-likelihood of all blocks under one mixture."""
    total, rows = 0.0, blocks.shape[1]
    for block in range(len(blocks)):
        likelihood = score_block(packed, first, end, blocks, block, shares)
        total += simd.total(simd.multiply(likelihood, simd.load(blocks, ((block + 1) * rows - 1) * LANES)))
    return total


@kernel
def best_gaussians(
    packed: Array, offsets: Array, blocks: Array, block_offsets: Array, scores: Array, best: Array
) -> None:
    """For each frame of each group, the likeliest Gaussian of that group's mixture: best[blocks, LANES]."""
    for group in range(len(block_offsets) - 1):
        first, end = offsets[group], offsets[group + 1]
        for block in range(block_offsets[group], block_offsets[group + 1]):
            _score_each(packed, first, end, blocks, block, scores, np.int64(0))
            for lane in range(LANES):
                winner = 0
                for g in range(1, end - first):
                    if scores[g * LANES + lane] > scores[winner * LANES + lane]:
                        winner = g
                best[block, lane] = first + winner


@inline
def _add_moments(blocks: Array, start: int, count: int, posteriors: Array, at: int, stride: int, stats: Array) -> None:
    """Add one Gaussian's statistics over a tile, two dimensions at a time."""
    dim = blocks.shape[1] - 1
    mass = simd.splat(0)
    for b in range(count):
        mass = simd.add(mass, simd.load(posteriors, at + b * stride))
    occupancy = simd.total(mass)
    if occupancy < 1e-6:
        return
    stats[0] += occupancy
    for d in range(0, dim, 2):
        sum0 = sum1 = squares0 = squares1 = simd.splat(0)
        for b in range(count):
            posterior = simd.load(posteriors, at + b * stride)
            row = ((start + b) * (dim + 1) + d) * LANES
            x0, x1 = simd.load(blocks, row), simd.load(blocks, row + LANES)  # past the last dimension lie the weights
            weighted0, weighted1 = simd.multiply(posterior, x0), simd.multiply(posterior, x1)
            sum0, squares0 = simd.add(sum0, weighted0), simd.multiply_add(weighted0, x0, squares0)
            sum1, squares1 = simd.add(sum1, weighted1), simd.multiply_add(weighted1, x1, squares1)
        stats[1 + d] += simd.total(sum0)
        stats[1 + dim + d] += simd.total(squares0)
        if d + 1 < dim:
            stats[2 + d] += simd.total(sum1)
            stats[2 + dim + d] += simd.total(squares1)


@kernel
def accumulate(packed: Array, offsets: Array, blocks: Array, block_offsets: Array, work: Array, stats: Array) -> None:
    """The E step: add each group's frames to its own mixture's statistics."""
    rows = blocks.shape[1]
    for group in range(len(block_offsets) - 1):
        first, end = offsets[group], offsets[group + 1]
        stride = ((end - first + 3) // 4 * 4 + 1) * LANES  # odd in cache lines, so that blocks don't evict each other
        for start in range(block_offsets[group], block_offsets[group + 1], TILE):
            count = min(TILE, block_offsets[group + 1] - start)
            for b in range(count):
                _, mass = _share_out(packed, first, end, blocks, start + b, work, b * stride)
                weight = simd.load(blocks, ((start + b + 1) * rows - 1) * LANES)
                scale = simd.divide(weight, mass)
                for at in range(b * stride, b * stride + (end - first) * LANES, LANES):
                    simd.store(work, at, simd.multiply(simd.load(work, at), scale))
            for g in range(first, end):
                _add_moments(blocks, start, count, work, (g - first) * LANES, stride, stats[g])


@kernel
def maximise(
    stats: Array, offsets: Array, floor: Array, smoothing: float, weights: Array, means: Array, variances: Array
) -> None:
    """The M step, in place. `smoothing` frames of its mixture's average variance are added to each Gaussian's.

    A mixture without frames, and a Gaussian with under one, keep their parameters.
    """
    dim = means.shape[1]
    for group in range(len(offsets) - 1):
        first, end = offsets[group], offsets[group + 1]
        frames = 0.0
        for g in range(first, end):
            frames += stats[g, 0]
        if frames == 0:
            continue
        for g in range(first, end):
            weights[g] = max(stats[g, 0] / frames, 1e-6)
        for d in range(dim):
            average = 0.0
            for g in range(first, end):
                average += (stats[g, 1 + dim + d] - stats[g, 1 + d] ** 2 / max(stats[g, 0], 1e-9)) / frames
            for g in range(first, end):
                if stats[g, 0] >= 1:
                    mean = stats[g, 1 + d] / stats[g, 0]
                    scatter = stats[g, 1 + dim + d] - stats[g, 1 + d] * mean
                    means[g, d] = mean
                    variances[g, d] = max((scatter + smoothing * average) / (stats[g, 0] + smoothing), floor[d])


@kernel
def fit(
    weights: Array,
    means: Array,
    variances: Array,
    offsets: Array,
    blocks: Array,
    block_offsets: Array,
    iterations: int,
    floor: Array,
    smoothing: float,
    packed: Array,
    work: Array,
    stats: Array,
) -> None:
    """EM in place, on the mixtures that `offsets` names. `packed` and `stats` are left current."""
    first, end = offsets[0], offsets[-1]
    pack(weights, means, variances, first, end, packed)
    for _ in range(iterations):
        for g in range(first, end):
            for k in range(stats.shape[1]):
                stats[g, k] = 0
        accumulate(packed, offsets, blocks, block_offsets, work, stats)
        maximise(stats, offsets, floor, smoothing, weights, means, variances)
        pack(weights, means, variances, first, end, packed)


@kernel
def outer_products(points: Array, products: Array) -> None:
    """The lower triangle of each point's outer product with itself, row by row."""
    for n in range(len(points)):
        point, at = points[n], 0
        for i in range(len(point)):
            row, factor = products[n, at : at + i + 1], point[i]
            for j in range(i + 1):
                row[j] = factor * point[j]
            at += i + 1


@kernel
def add_frames(frames: Array, classes: Array, stats: Array) -> None:
    """Add each frame, whole, to the statistics of its class; class -1 is left out."""
    dim = frames.shape[1]
    for t in range(len(frames)):
        if classes[t] >= 0:
            frame, sums, squares = frames[t], stats[classes[t], 1:], stats[classes[t], 1 + dim :]
            stats[classes[t], 0] += 1
            for d in range(dim):
                sums[d] += frame[d]
            for d in range(dim):
                squares[d] += frame[d] * frame[d]
