"""Readable utterances that are of no use for training or adaptation."""

from collections.abc import Mapping

import numpy as np

from speakertree.frontend.speech import Speech
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.tying import STATES

STILL_SCORED = "; left out of training and adaptation, but a target's is still scored"


def faults(speech: Speech, texts: Mapping[str, str], pronouncer: Pronouncer) -> dict[str, str]:
    found = {}
    for name, frames, has_speech in zip(speech.ids, np.diff(speech.offsets), speech.has_speech, strict=True):
        variants = (pronouncer.pronounce(word) for word in texts.get(name, "").split())
        if not has_speech:
            found[name] = "no speech was detected" + STILL_SCORED
        elif frames < STATES * sum(min((len(units) for units, _ in own), default=1) for own in variants):
            found[name] = "too short for its transcript" + STILL_SCORED
    return found
