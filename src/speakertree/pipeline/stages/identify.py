"""Identification of one shard of speakers, in each fold's tree."""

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
        for leaf, speaker in enumerate(tree.speakers):
            if speaker in speakers:
                own = read_speech(speakers[speaker])
                held_out = own.take([u for u in range(len(own)) if held_out_in(u) == fold]).tree_frames()
                rows += [(fold, *outcome) for outcome in identify(tree, leaf, held_out, beam)]
    write_json(rows, out / "rows.json")
