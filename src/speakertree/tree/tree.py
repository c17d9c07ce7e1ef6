"""The speaker tree as data, and its export."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.gmm.mixtures import Mixtures


@dataclass(frozen=True)
class SpeakerTree:
    """The leaves come first, in the order of `speakers`; then the merges, in the order made. The root is last."""

    speakers: list[str]
    children: np.ndarray  # [merges, 2]
    bic: np.ndarray  # [merges] the distance at which each was made
    frames: np.ndarray  # [nodes] of speech
    gmms: Mixtures  # one for each node

    @property
    def root(self) -> int:
        return len(self.frames) - 1

    def children_of(self, node: int) -> list[int]:
        return self.children[node - len(self.speakers)].tolist() if node >= len(self.speakers) else []

    @cached_property
    def members(self) -> list[list[int]]:
        """The leaves below each node."""
        members = [[leaf] for leaf in range(len(self.speakers))]
        for left, right in self.children:
            members.append(members[left] + members[right])
        return members

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        parents = len(self.speakers) + np.argsort(self.children.ravel()) // 2
        path = [node]
        while path[-1] != self.root:
            path.append(int(parents[path[-1]]))
        return path[::-1]

    def _facts(self, node: int) -> dict[str, int | float | None]:
        merge = node - len(self.speakers)
        return {
            "seconds": int(self.frames[node]) / FRAMES_PER_SECOND,
            "gaussians": int(np.diff(self.gmms.offsets[node : node + 2])[0]),
            "bic": round(float(self.bic[merge]), 2) if merge >= 0 else None,
        }

    def to_json(self) -> str:
        nodes = [
            {
                "node": node,
                "children": self.children_of(node),
                "speakers": sorted(self.speakers[leaf] for leaf in members),
                **self._facts(node),
            }
            for node, members in enumerate(self.members)
        ]
        return json.dumps({"root": self.root, "nodes": nodes}, ensure_ascii=False)

    def to_newick(self) -> str:
        """Leaves are quoted speaker IDs; each node's facts follow it as an NHX comment."""
        texts: dict[int, str] = {}
        for node, members in enumerate(self.members):
            below = ",".join(texts.pop(child) for child in self.children_of(node))
            name = f"({below})node{node}" if below else "'{}'".format(self.speakers[node].replace("'", "''"))
            facts = "".join(f":{key}={value}" for key, value in self._facts(node).items() if value is not None)
            texts[node] = f"{name}[&&NHX:speakers={len(members)}{facts}]"
        return texts[self.root] + ";\n"
