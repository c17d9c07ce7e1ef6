"""The projection of the encoder's layers, learned from an MFCC system's alignment."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from speakertree import store
from speakertree.hmm.training import Trained
from speakertree.pipeline.files import Speaker, read_transcribed
from speakertree.pretrained.encoder import Activations
from speakertree.pretrained.learning import MOST_ROWS, learn_projection
from speakertree.seeding import seed_for


def run(out: Path, trained: Path, speakers: list[tuple[Speaker, Path]], features: int, seed: int) -> None:
    """`speakers` are those of `trained`, each with their activations."""
    teacher = store.load(Trained, trained / "trained.npz")
    states = teacher.alignment.states(teacher.model.tying)
    stride = 2 * (1 + len(states) // (2 * MOST_ROWS))  # there is a row to every second frame

    def examples() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        first = 0
        for speaker, encoded in speakers:
            speech, activations = read_transcribed(speaker, with_speech=True)[0], store.load(Activations, encoded)
            own, first = states[first : first + len(speech.frames)], first + len(speech.frames)
            frames = np.flatnonzero(own >= 0)[::stride]
            yield activations.rows[activations.positions(speech)[frames].round().astype(int)], own[frames]

    rows, labels = map(np.concatenate, zip(*examples(), strict=True))
    is_speech = teacher.model.speech_only(labels) >= 0
    store.save(
        learn_projection(rows, labels, is_speech, features, seed_for(seed, "projection")), out / "projection.npz"
    )
