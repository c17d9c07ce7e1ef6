"""One speaker tree."""

from pathlib import Path

from speakertree import store
from speakertree.settings import Tree
from speakertree.tree.agglomerate import Leaves, build_tree


def run(out: Path, leaves: Path, settings: Tree) -> None:
    store.save(build_tree(store.load(Leaves, leaves), settings), out / "tree.npz")
