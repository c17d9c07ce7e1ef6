"""Find where a speaker belongs in the tree (section 3 of Becerril et al.)."""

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


class Probe:
    """One speaker's frames, scored on nodes as they are needed."""

    def __init__(self, tree: SpeakerTree, frames: np.ndarray) -> None:
        self.tree, self.blocks = tree, to_blocks(frames)
        self.scores: dict[int, float] = {}

    def score(self, node: int) -> float:
        if node not in self.scores:
            self.scores[node] = self.tree.gmms.log_likelihood(self.blocks, node)
        return self.scores[node]

    @property
    def gaussians_evaluated(self) -> int:
        return int(np.diff(self.tree.gmms.offsets)[list(self.scores)].sum())

    def descend(self, width: int = 1) -> int:
        """The likeliest leaf that a beam of this width reaches. Width 1 is the paper's greedy pruning."""
        frontier, leaves = [self.tree.root], []
        while frontier:
            leaves += [node for node in frontier if not self.tree.children_of(node)]
            below = [child for node in frontier for child in self.tree.children_of(node)]
            frontier = sorted(below, key=lambda node: (-self.score(node), node))[:width]
        return max(sorted(leaves), key=self.score)

    def leaf_scores(self) -> np.ndarray:
        """In one call, since a leaf is so small that calling for each would take longer than scoring it."""
        gmms, scores = self.tree.gmms, np.empty(len(self.tree.speakers))
        _score_first(gmms.packed, gmms.offsets, self.blocks, gmms.workspace(), scores)
        self.scores.update(enumerate(scores.tolist()))
        return scores

    def flat(self) -> int:
        """The likeliest of all leaves."""
        return int(self.leaf_scores().argmax())

    def path(self) -> list[int]:
        """The greedy path, root first."""
        return self.tree.path_to(self.descend())
