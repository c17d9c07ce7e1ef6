"""Speaker identification in each fold's tree."""

from pathlib import Path

from speakertree import store
from speakertree.pipeline.files import read_speech, write_json
from speakertree.study.folds import held_out_in
from speakertree.study.identification import identify
from speakertree.tree.tree import SpeakerTree


def run(out: Path, trees: dict[int, Path], speakers: dict[str, Path], beam: int) -> None:
    rows = []
    for fold, path in trees.items():
        tree = store.load(SpeakerTree, path)
        speeches = (read_speech(speakers[speaker]) for speaker in tree.speakers)
        tests = [own.take([u for u in range(len(own)) if held_out_in(u) == fold]).tree_frames() for own in speeches]
        rows += [{"fold": fold, **row} for row in identify(tree, tests, beam)]
    write_json(rows, out / "rows.json")
