"""The Python interface: `enrol` a speaker, or `load` a model, then `transcribe`."""

import json
from dataclasses import replace
from pathlib import Path

from speakertree import store
from speakertree.corpus.clips import Clip, read_clips
from speakertree.corpus.settings import Reading
from speakertree.decode.recogniser import Recogniser
from speakertree.decode.transcriber import Transcriber
from speakertree.frontend.extract import Frontend
from speakertree.frontend.speech import FRAMES_PER_SECOND
from speakertree.pipeline.sources import model_folder
from speakertree.pretrained.encoder import Encoder, Projection, Tap


def load(model: str | Path) -> Transcriber:
    """A model file, or the unadapted model of a finished run's folder."""
    if not Path(model).is_dir():
        return store.load(Transcriber, Path(model))
    folder = model_folder(model)
    recogniser, settings = store.load(Recogniser, folder / "recogniser.npz"), _settings(folder)
    tap = Tap.restored(settings.get("tap"))
    encoder = Encoder(tap, store.load(Projection, folder / "projection.npz")) if tap else None
    return Transcriber(Frontend(**settings["frontend"]), recogniser, recogniser.stranger(), {"method": "none"}, encoder)


def _settings(folder: Path) -> dict:
    return json.loads((folder / "settings.json").read_text(encoding="utf-8"))


def enrol(
    results: str | Path, recordings: str | Path, method: str = "recommended", reading: Reading | None = None
) -> Transcriber:
    """Adapt a finished run's model to one speaker's table, folder or audio file, with or without transcripts."""
    # Imported here so that `transcribe` starts sooner.
    from speakertree.adapt.case import Adapter, Case
    from speakertree.adapt.enrolment import Enrolment
    from speakertree.adapt.methods import adapt
    from speakertree.adapt.references import References
    from speakertree.corpus.load import load_recordings
    from speakertree.settings import Adaptation

    folder = model_folder(results)
    unadapted, settings = load(folder), _settings(folder)
    utterances, excluded = load_recordings(recordings, reading or Reading())
    clips, rate = [Clip(u.id, u.audio, u.start, u.end) for u in utterances], unadapted.frontend.rate
    speech, unreadable = unadapted.frontend.extract(clips)
    if unadapted.encoder:
        speech = unadapted.encoder.extend(speech, dict(read_clips(clips, rate, {})), rate)
    texts = {utterance.id: utterance.text for utterance in utterances}
    enrolment = Enrolment(unadapted.recogniser, speech, [texts[name] for name in speech.ids])

    references = store.load(References, path) if (path := folder / "references.npz").exists() else None
    adapter = Adapter(unadapted.recogniser, Adaptation(**settings["adaptation"]), references, settings["class_sets"])
    adapted = adapt(method, Case(adapter, enrolment))
    silent = {
        name: "no speech was detected" for name, heard in zip(speech.ids, speech.has_speech, strict=True) if not heard
    }
    spoken = {word for text in enrolment.texts if text for word in text.split()}
    about = {
        "method": adapted.summary or method,
        "seconds": int(speech.active.sum()) / FRAMES_PER_SECOND,
        "transcribed": sum(map(bool, enrolment.texts)),
        "utterances": len(speech),
        "path": list(adapted.path),
        "node": adapted.node,
        "excluded": {item.utterance: item.reason for item in excluded} | unreadable | silent,
        "unknown_words": sorted(word for word in spoken if word not in unadapted.recogniser.pronouncer),
    }
    return replace(unadapted, voice=adapted.voice, about=about)
