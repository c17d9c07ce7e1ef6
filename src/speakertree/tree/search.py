"""Find where a speaker belongs in the tree (section 3 of Becerril et al.)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from speakertree.gmm.jit import kernel
from speakertree.gmm.kernels import score
from speakertree.gmm.mixtures import to_blocks
from speakertree.tree.tree import SpeakerTree


@kernel
def _score_first(
    packed: np.ndarray, offsets: np.ndarray, blocks: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    for mixture in range(len(out)):
        out[mixture] = score(packed, offsets[mixture], offsets[mixture + 1], blocks, work)


class Found(NamedTuple):
    leaf: int
    gaussians: int  # that the search evaluates


class Probe:
    """One speaker's frames, scored on nodes as they are needed."""

    def __init__(self, tree: SpeakerTree, frames: np.ndarray, earlier: "Probe | None" = None) -> None:
        """`earlier` holds the frames before these. Scores add, so a longer test repeats none of its work."""
        self.tree, self.blocks, self.earlier = tree, to_blocks(frames), earlier
        self._scores: dict[int, float] = {}
        self._work = tree.gmms.workspace()

    def score(self, node: int) -> float:
        if node not in self._scores:
            own = self.tree.gmms.log_likelihood(self.blocks, node, self._work)
            self._scores[node] = own + (self.earlier.score(node) if self.earlier else 0)
        return self._scores[node]

    @cached_property
    def leaf_scores(self) -> np.ndarray:
        """In one call, since a leaf is so small that calling for each would take longer than scoring it."""
        gmms, scores = self.tree.gmms, np.empty(len(self.tree.speakers))
        _score_first(gmms.packed, gmms.offsets, self.blocks, self._work, scores)
        return scores + self.earlier.leaf_scores if self.earlier else scores

    def descend(self, width: int = 1) -> Found:
        """The likeliest leaf that a beam of this width reaches. Width 1 is the paper's greedy pruning."""
        frontier, leaves, scored = [self.tree.root], [], []
        while frontier:
            leaves += [node for node in frontier if node < len(self.tree.speakers)]
            below = [child for node in frontier for child in self.tree.children_of(node)]
            frontier = sorted(below, key=lambda node: (-self.score(node), node))[:width]
            scored += below
        return Found(max(sorted(leaves), key=self.score), int(np.diff(self.tree.gmms.offsets)[scored].sum()))

    def flat(self) -> Found:
        """The likeliest of all leaves."""
        return Found(int(self.leaf_scores.argmax()), int(self.tree.gmms.offsets[len(self.tree.speakers)]))

    def path(self) -> list[int]:
        """The greedy path, root first."""
        return self.tree.path_to(self.descend().leaf)
