"""Run the beam search, and own the memory that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from speakertree.gmm.mixtures import Mixtures, aligned_empty
from speakertree.gmm.simd import LANES
from speakertree.hmm import viterbi
from speakertree.hmm.network import Network
from speakertree.hmm.tying import Tying

LARGE_CAPACITY = 1 << 24  # graph nodes, about 1 GB; a graph this full is cleared, not grown


@dataclass(frozen=True)
class Weighting:
    """Costs are in the language model's nats: acoustic log-likelihoods are divided by `lm_weight`."""

    lm_weight: float = 10.0
    word_cost: float = 0.0
    silence_cost: float = 0.0


class BestPath(NamedTuple):
    events: np.ndarray  # viterbi.EVENT, in time order
    cost: float
    complete: bool  # false if the beam lost every way to a proper end


class Search:
    """One graph, which serves any Gaussians under the same tying. Not to be shared between threads."""

    def __init__(
        self, network: Network, tying: Tying, stay: np.ndarray, weighting: Weighting, capacity: int = 1 << 18
    ) -> None:
        """`capacity`, a power of two, is the graph's first size in nodes."""
        self.network, self.tying, self.weighting = network, tying, weighting
        self.transitions = (-np.log(np.stack([stay, 1 - stay], axis=1)) / weighting.lm_weight).astype(np.float32)
        tree = network.tree
        self.options = int((np.diff(tree.children).max() + 1) * ((tree.own_end - tree.first).max() + 1))
        self._new_graph(max(capacity, 1 << (64 * self.options).bit_length()))
        self.tokens, self.links = np.empty((2, 1 << 14), viterbi.TOKEN), np.empty(1 << 18, viterbi.LINK)

    def _new_graph(self, capacity: int) -> None:
        self.graph = viterbi.Graph(
            self.network.tree,
            self.network.grammar,
            self.tying.forest,
            self.tying.same_left,
            float(self.weighting.word_cost),
            float(self.weighting.silence_cost),
            np.zeros(5, np.int64),
            np.zeros(capacity // 2, viterbi.ENTRY),
            np.empty(capacity // 3, viterbi.PLACE),
            np.empty(capacity // 2, viterbi.STEP),
            aligned_empty(capacity * viterbi.NODE.itemsize // 4).view(viterbi.NODE),
            np.empty(self.options, viterbi.OPTION),
            np.empty((self.options, 3), np.int32),
            np.empty(self.options, np.int32),
        )

    def _make_room(self, stuck: bool) -> None:
        if self.graph.used[viterbi.FULL]:
            capacity = len(self.graph.nodes)
            self._new_graph(4 * capacity if capacity < LARGE_CAPACITY else 2 * capacity if stuck else capacity)
        else:
            self.tokens = np.empty((2, 2 * self.tokens.shape[1]), viterbi.TOKEN)
            self.links = np.empty(2 * len(self.links), viterbi.LINK)

    def run(
        self,
        mixtures: Mixtures,
        frames: np.ndarray,
        bounds: np.ndarray,
        starts: np.ndarray,
        width: float,
        max_active: int,
        trace_states: bool = False,
    ) -> list[BestPath]:
        """The best path through each utterance frames[first:end], for `bounds` [U, 2], from its grammar state."""
        scorer = viterbi.Scorer(
            mixtures.packed,
            mixtures.offsets,
            self.transitions,
            1 / self.weighting.lm_weight,
            aligned_empty(1, mixtures.dim + 1, LANES),
            mixtures.workspace(),
            aligned_empty(len(mixtures) * LANES),
            np.empty(len(mixtures), np.int32),
        )
        frames, histogram = np.ascontiguousarray(frames, np.float32), np.empty(viterbi.BINS + 1, np.int32)
        bounds, starts = np.ascontiguousarray(bounds, np.int64), np.ascontiguousarray(starts, np.int64)
        paths: list[BestPath] = []
        cleared = False
        while (done := len(paths)) < len(starts):
            events = np.empty(2 * np.diff(bounds[done:]).sum() + len(starts), viterbi.EVENT)
            outcomes = np.empty(len(starts) - done, viterbi.OUTCOME)
            beam = viterbi.Beam(float(width), max_active, trace_states, self.tokens, self.links, histogram)
            fitted = viterbi.search(self.graph, scorer, beam, frames, bounds[done:], starts[done:], events, outcomes)
            at = 0
            for count, cost, complete in outcomes[:fitted].tolist():
                paths.append(BestPath(events[at : at + count][::-1], cost, complete))
                at += count
            if len(paths) < len(starts):
                stuck, cleared = cleared and not fitted, bool(self.graph.used[viterbi.FULL])
                self._make_room(stuck)
        return paths

    def run_until_complete(
        self,
        mixtures: Mixtures,
        frames: np.ndarray,
        bounds: np.ndarray,
        starts: np.ndarray,
        widths: Sequence[float],
        max_active: int,
        trace_states: bool = False,
    ) -> list[BestPath]:
        """Try each width in turn on the utterances that the one before left incomplete."""
        paths: dict[int, BestPath] = {}
        waiting = list(range(len(starts)))
        for width in widths:
            found = self.run(mixtures, frames, bounds[waiting], starts[waiting], width, max_active, trace_states)
            paths.update(zip(waiting, found, strict=True))
            if not (waiting := [u for u in waiting if not paths[u].complete]):
                break
        return list(paths.values())
