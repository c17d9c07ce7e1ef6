"""The baseline's hypotheses, by one system, for one shard of targets."""

from pathlib import Path

from speakertree import store
from speakertree.adapt.enrolment import Enrolment
from speakertree.decode.recogniser import Recogniser, text_of
from speakertree.pipeline.files import read_json, read_speech, reused, write_json


def run(out: Path, tuned: Path, speakers: dict[str, Path]) -> None:
    """As in Kaldi, all of a speaker's audio serves their normalisation and, for `sat`, their transform."""
    recogniser = store.load(Recogniser, tuned / "recogniser.npz")
    system = read_json(tuned / "system.json")["system"]
    for key, features in speakers.items():
        if not reused(path := out / f"{key}.json"):
            own = Enrolment(recogniser, read_speech(features))
            heard = map(text_of, recogniser.search(own.unadapted, own.speech, own.frames))
            labels = {"system": system, "split": "all", "adaptation_sessions": "all", "seconds": ""}
            write_json([{"labels": labels, "heard": dict(zip(own.speech.ids, heard, strict=True)), "model": {}}], path)
