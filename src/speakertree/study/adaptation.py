"""Enrol a target on part of their speech, and recognise the rest. Selection, MLLR and the curve are all this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from speakertree.adapt.case import Adapter, Case
from speakertree.adapt.enrolment import Enrolment
from speakertree.adapt.methods import adapt
from speakertree.decode.recogniser import text_of
from speakertree.frontend.normalise import moments
from speakertree.frontend.speech import FRAMES_PER_SECOND, Speech
from speakertree.ragged import offsets_of
from speakertree.study.folds import Trial

Row = dict[str, object]


def first_seconds(enrolment: Enrolment, seconds: float) -> Enrolment:
    """No more than this much of the audio. The utterance that crosses the limit is cut after its last whole word."""
    speech, limit = enrolment.speech, round(seconds * FRAMES_PER_SECOND)
    whole = int(np.searchsorted(speech.offsets, limit, side="right")) - 1
    if whole == len(speech):
        return enrolment
    parts, texts = [speech.take(range(whole))], list(enrolment.texts[:whole])
    crossing, text, room = speech.take([whole]), enrolment.texts[whole], limit - speech.offsets[whole]
    if text:
        alone = Enrolment(enrolment.recogniser, crossing, [text])
        alignment = alone.transcribed.align(alone.plain)
        ends = np.cumsum(alignment.durations.sum(axis=1))[alignment.ends_word]
        ends = ends[ends <= room]
        text, room = " ".join(text.split()[: len(ends)]), ends.max(initial=0)
    if room:
        parts.append(
            replace(crossing, frames=crossing.frames[:room], active=crossing.active[:room], offsets=offsets_of(room))
        )
        texts.append(text)
    return Enrolment(enrolment.recogniser, Speech.join(parts), texts)


def run_trial(
    adapter: Adapter,
    speech: Speech,
    texts: Mapping[str, str],
    trial: Trial,
    systems: Sequence[str],
    normalise_on_all: bool = False,
) -> Iterator[tuple[str, dict[str, str], Row]]:
    """For each system: its name, its hypothesis for each transcribed test utterance, and the facts of its model."""
    own, test = speech.named(trial.adapt), speech.named([name for name in trial.test if name in texts])
    enrolment = Enrolment(adapter.recogniser, own, [texts.get(name) for name in own.ids])
    if trial.seconds is not None:
        enrolment = first_seconds(enrolment, trial.seconds)
    recogniser = adapter.recogniser
    if normalise_on_all:  # only for comparison with toolkits that do so
        enrolment = replace(enrolment, known_moments=moments(speech))
    frames = (recogniser.own_frames if normalise_on_all else recogniser.new_frames)(test, enrolment.plain.moments)
    case = Case(adapter, enrolment)
    for system in systems:
        adapted = adapt(system, case)
        heard = dict(zip(test.ids, map(text_of, recogniser.search(adapted.voice, test, frames)), strict=True))
        yield system, heard, {"node": adapted.node, "path": " ".join(map(str, adapted.path)), **adapted.transforms}
