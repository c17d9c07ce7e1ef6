"""The target speakers' speech, for the cases that call the Recogniser themselves."""

import math
from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np

from benchmarks.workflow import Run
from speakertree.adapt.enrolment import Enrolment
from speakertree.corpus.manifest import Utterance
from speakertree.decode.recogniser import Recogniser, Voice, text_of
from speakertree.frontend.speech import Speech
from speakertree.pipeline.files import read_speech

Prepared = list[tuple[Voice, Speech, np.ndarray]]


class Sample(NamedTuple):
    recogniser: Path  # of the run's `tri`
    features: list[Path]
    utterances: list[Utterance]

    @property
    def seconds(self) -> float:
        return sum(u.seconds for u in self.utterances)

    def wer(self, heard: dict[str, str]) -> float:
        """An utterance without output counts as deleted."""
        return 100 * jiwer.wer([u.text for u in self.utterances], [heard.get(u.id, "") for u in self.utterances])

    def prepare(self, recogniser: Recogniser) -> Prepared:
        """The search's input. As in Kaldi, all of a speaker's audio serves their normalisation."""
        prepared = []
        for features in self.features:
            whole = Enrolment(recogniser, read_speech(features))
            speech = whole.speech.named([u.id for u in self.utterances])
            prepared.append((whole.plain, speech, recogniser.own_frames(speech, whole.plain.moments)))
        return prepared


def sample_targets(run: Run, seconds: float) -> Sample:
    """Evenly spaced utterances of all targets, of about this length in all."""
    with run.plan() as plan:
        everything = [u for speaker in plan.main.targets for u in plan.utterances[speaker] if u.text]
        chosen = everything[:: math.ceil(sum(u.seconds for u in everything) / seconds)]
        features = [run.folder / plan.features[speaker] for speaker in sorted({u.speaker for u in chosen})]
        return Sample(run.folder / plan.main.tuned("tri") / "recogniser.npz", features, chosen)


def decode(recogniser: Recogniser, prepared: Prepared) -> dict[str, str]:
    heard: dict[str, str] = {}
    for voice, speech, frames in prepared:
        heard.update(zip(speech.ids, map(text_of, recogniser.search(voice, speech, frames)), strict=True))
    return heard
