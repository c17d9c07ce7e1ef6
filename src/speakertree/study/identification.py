"""Section 4.2 of Becerril et al.: does a speaker's held-out speech reach their own leaf?"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.parallel import thread_map
from speakertree.tree.search import Probe
from speakertree.tree.tree import SpeakerTree

TEST_SECONDS = (1, 2, 4, 8)


def identify(tree: SpeakerTree, held_out: Sequence[np.ndarray], beam: int) -> Iterator[dict[str, object]]:
    """Accuracy and cost of each search, on the first seconds of each leaf's held-out frames and on all of them."""
    searches: dict[str, Callable[[Probe], int]] = {
        "greedy": Probe.descend,
        "beam": lambda probe: probe.descend(beam),
        "flat": Probe.flat,
    }

    def trial(task: tuple[str, int | None, int]) -> tuple[bool, int]:
        search, seconds, leaf = task
        probe = Probe(tree, held_out[leaf][: seconds and seconds * FRAMES_PER_SECOND])
        return searches[search](probe) == leaf, probe.gaussians_evaluated

    for seconds in (*TEST_SECONDS, None):
        for search in searches:
            right, gaussians = np.mean(thread_map(trial, [(search, seconds, leaf) for leaf in range(len(held_out))]), 0)
            yield {
                "speakers": len(held_out),
                "search": search,
                "test_seconds": seconds or "all",
                "accuracy": round(100 * right, 2),
                "gaussians_evaluated": round(gaussians, 1),
            }
