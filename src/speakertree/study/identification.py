"""Section 4.2 of Becerril et al.: does a speaker's held-out speech reach their own leaf?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.tree.search import Probe
from speakertree.tree.tree import SpeakerTree

TEST_SECONDS = (1, 2, 4, 8)


class Outcome(NamedTuple):
    search: str
    test_seconds: int | str
    right: bool
    gaussians: int


def identify(tree: SpeakerTree, leaf: int, held_out: np.ndarray, beam: int) -> Iterator[Outcome]:
    """How each search fares on the first seconds of a leaf's held-out frames, and on all of them."""
    pieces, probe = np.split(held_out, [seconds * FRAMES_PER_SECOND for seconds in TEST_SECONDS]), None
    labels: list[int | str] = [*TEST_SECONDS, "all"]
    for seconds, piece in zip(labels, pieces, strict=True):
        probe = Probe(tree, piece, probe)
        for search, found in {"greedy": probe.descend(), "beam": probe.descend(beam), "flat": probe.flat()}.items():
            yield Outcome(search, seconds, found.leaf == leaf, found.gaussians)
