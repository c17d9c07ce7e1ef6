"""Grow the tying trees from aligned frames, with questions found in the data."""

import heapq
from typing import NamedTuple

import numpy as np

from speakertree.hmm.tying import BEGINS_WORD, ENDS_WORD, LEAF, STATES, UNKNOWN, Forest, Tying
from speakertree.ragged import sum_by

POSITIONS = np.arange(4)
POSITION_QUESTIONS = np.array(
    [POSITIONS & BEGINS_WORD > 0, POSITIONS & ENDS_WORD > 0, *(position == POSITIONS for position in POSITIONS)]
)


class Split(NamedTuple):
    loss: float  # the negative gain in log-likelihood
    node: int
    topic: int
    question: int


def _likelihood(stats: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The log-likelihood, but for a constant per frame, of statistics [..., 1 + 2D] under their own Gaussian."""
    dim, count = len(floor), np.maximum(stats[..., :1], 1e-9)
    variance = stats[..., 1 + dim :] / count - (stats[..., 1 : 1 + dim] / count) ** 2
    return -0.5 * stats[..., 0] * np.log(np.maximum(variance, floor)).sum(axis=-1)


def _similar_sets(stats: np.ndarray, floor: np.ndarray) -> list[np.ndarray]:
    """Every set formed while merging units [U, states, 1 + 2D] bottom-up, at the least loss of likelihood."""
    stats, sets = stats.copy(), list(np.eye(len(stats), dtype=bool))
    own, alive = _likelihood(stats, floor).sum(axis=1), stats[:, :, 0].sum(axis=1) > 0
    losses, found = np.full((len(stats),) * 2, np.inf), [sets[unit] for unit in np.flatnonzero(alive)]

    def measure(unit: int) -> None:
        loss = own[unit] + own - _likelihood(stats[unit] + stats, floor).sum(axis=1)
        losses[unit] = losses[:, unit] = np.where(alive, loss, np.inf)
        losses[unit, unit] = np.inf

    for unit in np.flatnonzero(alive):
        measure(int(unit))
    for _ in range(alive.sum() - 2):
        kept, gone = divmod(int(losses.argmin()), len(losses))
        stats[kept] += stats[gone]
        sets[kept], own[kept], alive[gone] = sets[kept] | sets[gone], _likelihood(stats[kept], floor).sum(), False
        losses[gone] = losses[:, gone] = np.inf
        measure(kept)
        found.append(sets[kept])
    return found


def _questions(by_state: np.ndarray, facing: int, floor: np.ndarray) -> np.ndarray:
    """Sets of neighbours that sound alike as a whole, in the middle, or in the state that faces the unit."""
    views = by_state, by_state[:, [1]], by_state[:, [facing]]
    return np.unique([members for view in views for members in _similar_sets(view, floor)], axis=0)


def grow_tying(
    roots: np.ndarray,
    contexts: np.ndarray,
    stats: np.ndarray,
    units: int,
    leaves: int,
    min_frames: float,
    floor: np.ndarray,
) -> Tying:
    """Split greedily until there are `leaves` mixtures. Each row of the arguments is one state in one context."""
    by_state = sum_by(roots, stats, STATES * units).reshape(units, STATES, -1)
    questions = [_questions(by_state, STATES - 1, floor), _questions(by_state, 0, floor), POSITION_QUESTIONS]
    rows = [np.flatnonzero(roots == root) for root in range(STATES * units)]
    splits: list[Split] = []
    chosen: dict[int, tuple[Split, int]] = {}
    stats, floor = stats.astype(np.float32), floor.astype(np.float32)
    topics = np.repeat(np.arange(3), [len(asked) for asked in questions])
    first_question = np.searchsorted(topics, np.arange(3))

    def consider(node: int) -> None:
        own, context = stats[rows[node]], contexts[rows[node]]
        whole = own.sum(axis=0)
        if len(own) < 2 or whole[0] < 2 * min_frames:
            return
        yes = np.vstack([asked[:, context[:, topic]] for topic, asked in enumerate(questions)]).astype(np.float32) @ own
        allowed = np.flatnonzero((yes[:, 0] >= min_frames) & (whole[0] - yes[:, 0] >= min_frames))
        if len(allowed):
            gains = _likelihood(yes[allowed], floor) + _likelihood(whole - yes[allowed], floor)
            best = allowed[gains.argmax()]
            loss = float(_likelihood(whole, floor) - gains.max())
            heapq.heappush(splits, Split(loss, node, topics[best], best - first_question[topics[best]]))

    for root in range(STATES * (UNKNOWN + 1), STATES * units):
        consider(root)
    while splits and STATES * units + len(chosen) < leaves:
        split = heapq.heappop(splits)
        own = rows[split.node]
        answers = questions[split.topic][split.question, contexts[own, split.topic]]
        chosen[split.node] = split, len(rows)
        for side in (own[~answers], own[answers]):
            rows.append(side)
            consider(len(rows) - 1)

    forest = Forest(np.full(len(rows), LEAF), np.zeros((len(rows), max(units, 4)), bool), np.zeros(len(rows), int))
    for node, (split, child) in chosen.items():
        members = questions[split.topic][split.question]
        forest.topic[node], forest.target[node], forest.members[node, : len(members)] = split.topic, child, members
    forest.target[forest.topic == LEAF] = np.arange(len(rows) - len(chosen))
    return Tying(forest, units)
