"""The speaker tree as Newick and JSON."""

from pathlib import Path

from speakertree import store
from speakertree.errors import UserError
from speakertree.tree.tree import SpeakerTree


def run(out: Path, tree: Path | None) -> None:
    if tree is None:
        raise UserError("The corpus has no reference speakers. Give some the role train or reference.")
    built = store.load(SpeakerTree, tree)
    (out / "tree.nwk").write_text(built.to_newick(), encoding="utf-8")
    (out / "tree.json").write_text(built.to_json(), encoding="utf-8")
