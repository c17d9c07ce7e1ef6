"""A finished recogniser. Its weights are tuned with a twin that was trained without the held-out speakers."""

from dataclasses import replace
from pathlib import Path

from speakertree import store
from speakertree.decode.language import Language
from speakertree.decode.recogniser import Recogniser
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.training import Trained
from speakertree.pipeline.files import Speaker, read_json, read_transcribed, write_json
from speakertree.settings import Decoding
from speakertree.study.tuning import starting_point, tune


def run(
    out: Path,
    system: str,
    trained: Path,
    twin: Path,
    held_out: list[Speaker],
    pronouncer: Path,
    language: Path,
    settings: Decoding,
) -> None:
    model, spelling = store.load(Trained, trained / "trained.npz").model, store.load(Pronouncer, pronouncer)
    final = store.load(Language, language / "language.npz")
    recogniser = Recogniser(model, spelling, final, starting_point(settings, model), settings.beam, settings.max_active)
    speakers, wer = [own for speaker in held_out if len((own := read_transcribed(speaker))[0])], None
    if speakers:
        unseen = store.load(Language, path) if (path := language / "tuning.npz").exists() else final
        stand_in = replace(recogniser, model=store.load(Trained, twin / "trained.npz").model, language=unseen)
        weighting, wer = tune(stand_in, speakers, settings)
        recogniser = replace(recogniser, weighting=weighting)
    store.save(recogniser, out / "recogniser.npz")
    facts = {
        "system": system,
        "states": len(model.mixtures),
        "gaussians": len(model.mixtures.weights),
        "lm_weight": recogniser.weighting.lm_weight,
        "word_cost": recogniser.weighting.word_cost,
        "held_out_wer": wer and round(wer, 2),
    }
    write_json(facts, out / "system.json")
    write_json(read_json(trained / "unaligned.json"), out / "unaligned.json")
