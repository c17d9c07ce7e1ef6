"""What a search runs on: pronunciations as a prefix tree, and a grammar whose arcs follow the tree's order.

Pronunciations are sorted, so those below any tree node form one range, and so do a grammar state's arcs for them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from speakertree.ragged import offsets_of, owners, rows_of

Pronunciations = Sequence[Sequence[tuple[Sequence[int], float]]]  # per word: (units, cost) of each variant
STRETCH = 32  # arcs under one entry of Grammar.lowest


class Automaton(Protocol):
    """A word automaton with back-off; costs are negative natural logarithms."""

    @property
    def offsets(self) -> np.ndarray: ...
    @property
    def arc_word(self) -> np.ndarray: ...
    @property
    def arc_cost(self) -> np.ndarray: ...
    @property
    def arc_next(self) -> np.ndarray: ...
    @property
    def backoff_state(self) -> np.ndarray: ...
    @property
    def backoff_cost(self) -> np.ndarray: ...
    @property
    def final_cost(self) -> np.ndarray: ...


class PrefixTree(NamedTuple):
    """Node 0 is the root. A node's pronunciations are first:end, and those that stop at it first:own_end."""

    unit: np.ndarray
    children: np.ndarray  # [nodes + 1] offsets
    first: np.ndarray
    own_end: np.ndarray
    end: np.ndarray


class Grammar(NamedTuple):
    offsets: np.ndarray
    pronunciation: np.ndarray
    cost: np.ndarray
    next: np.ndarray
    lowest: np.ndarray  # the least cost in each STRETCH of arcs
    backoff_state: np.ndarray
    backoff_cost: np.ndarray
    final_cost: np.ndarray


@dataclass(frozen=True)
class Network:
    tree: PrefixTree
    grammar: Grammar
    word: np.ndarray  # of each pronunciation
    variant: np.ndarray  # its place among that word's


def _prefix_tree(spellings: np.ndarray) -> PrefixTree:
    """The tree of sorted spellings [N, longest + 1], padded with -1. Nodes are numbered level by level."""
    count = len(spellings)
    levels = [(np.array([-1]), np.array([0]), np.array([0]), np.array([count]))]
    fan_outs = []
    rows, starts_group = np.arange(count), np.arange(count) == 0
    for depth in range(spellings.shape[1] - 1):
        starts_group[1:] |= spellings[1:, depth] != spellings[:-1, depth]
        rows = rows[spellings[rows, depth] >= 0]
        heads = np.flatnonzero(starts_group[rows])
        first, sizes = rows[heads], np.diff(heads, append=len(rows))
        stopping = np.add.reduceat((spellings[rows, depth + 1] < 0).astype(int), heads)
        _, parent_first, _, parent_end = levels[-1]
        fan_outs.append(np.searchsorted(first, parent_end) - np.searchsorted(first, parent_first))
        levels.append((spellings[first, depth], first, first + stopping, first + sizes))
    unit, first, own_end, end = (np.concatenate(column).astype(np.int32) for column in zip(*levels, strict=True))
    children = 1 + offsets_of(np.concatenate([*fan_outs, np.zeros(len(levels[-1][0]), int)]))
    return PrefixTree(unit, children.astype(np.int32), first, own_end, end)


def build_network(automaton: Automaton, pronunciations: Pronunciations) -> Network:
    """Join an automaton with its words' pronunciations. A word that has none can't be recognised."""
    variants = [variant for word in pronunciations for variant in word]
    word_offsets = offsets_of([len(word) for word in pronunciations])
    lengths = np.array([len(units) for units, _ in variants], int)
    spellings = np.full((len(variants), lengths.max(initial=0) + 1), -1, np.int16)
    spellings[np.arange(spellings.shape[1]) < lengths[:, None]] = [unit for units, _ in variants for unit in units]
    order = np.lexsort(spellings.T[::-1])
    rank = np.argsort(order)

    listed, per_arc = rows_of(word_offsets, automaton.arc_word)
    arcs = owners(per_arc)
    by_spelling = np.argsort(owners(automaton.offsets)[arcs] * len(variants) + rank[listed], kind="stable")
    arcs, listed = arcs[by_spelling], listed[by_spelling]
    cost = automaton.arc_cost[arcs] + np.array([cost for _, cost in variants], np.float32)[listed]
    grammar = Grammar(
        per_arc[automaton.offsets].astype(np.int32),
        rank[listed].astype(np.int32),
        cost.astype(np.float32),
        automaton.arc_next[arcs].astype(np.int32),
        np.minimum.reduceat(cost, np.arange(0, len(cost), STRETCH)).astype(np.float32),
        automaton.backoff_state.astype(np.int32),
        automaton.backoff_cost.astype(np.float32),
        automaton.final_cost.astype(np.float32),
    )
    word = owners(word_offsets)[order]
    return Network(_prefix_tree(spellings[order]), grammar, word, order - word_offsets[word])
