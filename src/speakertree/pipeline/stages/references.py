"""The reference speakers' statistics under the system that the studies adapt."""

from pathlib import Path

from speakertree import store
from speakertree.adapt.references import gather_references
from speakertree.decode.recogniser import Recogniser
from speakertree.pipeline.files import Speaker, best_system, read_transcribed
from speakertree.tree.tree import SpeakerTree


def run(out: Path, tuned: list[Path], tree: Path, speakers: dict[str, Speaker]) -> None:
    recogniser, built = store.load(Recogniser, best_system(tuned) / "recogniser.npz"), store.load(SpeakerTree, tree)
    leaves = [read_transcribed(speakers[speaker]) for speaker in built.speakers]
    store.save(gather_references(recogniser, built, leaves), out / "references.npz")
