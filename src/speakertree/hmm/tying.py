"""Decision trees that give each state of each unit in context its mixture."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

STATES = 3  # left to right, in every unit
SILENCE, UNKNOWN = 0, 1  # the units that ignore their context; UNKNOWN stands for a word without a pronunciation
LEFT, RIGHT, POSITION, LEAF = 0, 1, 2, -1  # what a tree node asks about
BEGINS_WORD, ENDS_WORD = 1, 2  # the bits of a position


class Forest(NamedTuple):
    """Node STATES * unit + state is the root for that state."""

    topic: np.ndarray  # [nodes] LEFT, RIGHT, POSITION or LEAF
    members: np.ndarray  # [nodes, max(units, 4)] bool: the values that answer yes
    target: np.ndarray  # [nodes] a leaf's mixture; else the node for no, which the node for yes follows


@dataclass(frozen=True)
class Tying:
    forest: Forest
    units: int

    @classmethod
    def monophones(cls, units: int) -> Self:
        roots = STATES * units
        return cls(Forest(np.full(roots, LEAF), np.zeros((roots, max(units, 4)), bool), np.arange(roots)), units)

    @cached_property
    def roots(self) -> np.ndarray:
        """The root of each node."""
        roots = np.arange(len(self.forest.topic))
        for node in np.flatnonzero(self.forest.topic != LEAF):  # parents come before their children
            roots[self.forest.target[node] : self.forest.target[node] + 2] = roots[node]
        return roots

    @cached_property
    def mixture_roots(self) -> np.ndarray:
        leaves = np.flatnonzero(self.forest.topic == LEAF)
        return self.roots[leaves[np.argsort(self.forest.target[leaves])]]

    @property
    def mixture_units(self) -> np.ndarray:
        return self.mixture_roots // STATES

    @cached_property
    def same_left(self) -> np.ndarray:
        """[unit, left] -> the first left neighbour that the unit's trees can't tell from this one."""
        same = np.zeros((self.units, self.units), np.int16)
        asks_left = self.forest.topic == LEFT
        for unit in np.unique(self.roots[asks_left] // STATES):
            answers = self.forest.members[asks_left & (self.roots // STATES == unit), : self.units]
            first: dict[bytes, int] = {}
            same[unit] = [first.setdefault(column.tobytes(), left) for left, column in enumerate(answers.T)]
        return same

    def mixtures_of(self, roots: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """The mixture for each root and its context [N, 3] of left unit, right unit and position."""
        topic, members, target = self.forest
        nodes, walking = roots.astype(np.int64), np.arange(len(roots))
        while len(walking := walking[topic[nodes[walking]] != LEAF]):
            here = nodes[walking]
            nodes[walking] = target[here] + members[here, contexts[walking, topic[here]]]
        return target[nodes]
