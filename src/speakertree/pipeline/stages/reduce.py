"""One shard's features with the projected encoder output beside the MFCCs: a file for each speaker."""

from dataclasses import replace
from pathlib import Path

from speakertree import store
from speakertree.pipeline.files import Features, reused
from speakertree.pretrained.encoder import Activations, Projection


def run(out: Path, projection: Path, speakers: dict[str, tuple[Path, Path]]) -> None:
    learned = store.load(Projection, projection)
    for key, (features, encoded) in speakers.items():
        if not reused(path := out / f"{key}.npz"):
            plain = store.load(Features, features)
            store.save(replace(plain, speech=learned.extend(plain.speech, store.load(Activations, encoded))), path)
