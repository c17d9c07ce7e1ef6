"""The leaves of one or more trees: a GMM for each speaker, with the frames that it was trained on."""

from pathlib import Path

import numpy as np

from speakertree import store
from speakertree.errors import UserError
from speakertree.pipeline.files import read_speech
from speakertree.settings import SpeakerGmms
from speakertree.study.folds import held_out_in
from speakertree.tree.leaves import train_leaves


def run(out: Path, speakers: dict[str, Path], folds: list[int], settings: SpeakerGmms, seed: int) -> None:
    """Fold 0 holds nothing out."""
    frames: dict[int, dict[str, np.ndarray]] = {fold: {} for fold in folds}
    for speaker, features in speakers.items():
        speech = read_speech(features)
        for fold in folds:
            own = speech.take([u for u in range(len(speech)) if held_out_in(u) != fold]).tree_frames()
            if len(own):
                frames[fold][speaker] = own
    for fold in folds:
        if not frames[fold]:
            raise UserError(
                "No speech was found in any reference speaker's recordings. Check that they are not silent."
            )
        leaves = train_leaves(frames[fold], settings, seed)
        store.save(leaves, out / f"fold{fold}.npz")
