"""One acoustic system, from the alignment of the one before."""

from pathlib import Path

import numpy as np

from speakertree import store
from speakertree.errors import UserError
from speakertree.hmm import training
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.files import Speaker, read_transcribed, write_json
from speakertree.seeding import seed_for
from speakertree.settings import System


def run(
    out: Path,
    system: System,
    speakers: list[Speaker],
    with_mfcc: bool,
    pronouncer: Path,
    previous: Path | None,
    states: int | None,
    gaussians: int | None,
    max_lost_share: float,
    seed: int,
) -> None:
    given = sum(len(speaker.texts) for speaker in speakers)

    def require(usable: int, fault: str) -> None:
        if not usable or given - usable > max(1, max_lost_share * given):
            raise UserError(
                f"{given - usable} of {given} training utterances {fault}. Mend them, or raise "
                f"reading.max_lost_share above {max_lost_share:g} to go on with the rest."
            )

    audible = [own for speaker in speakers if len((own := read_transcribed(speaker, with_speech=True))[0])]
    require(sum(len(speech) for speech, _ in audible), "hold no speech or can't be read (`snakemake vad` lists them)")
    data = training.TrainingSet.of(audible, store.load(Pronouncer, pronouncer), with_mfcc)
    del audible
    before = store.load(training.Trained, previous / "trained.npz") if previous else None
    trained = training.train(system, data, before, np.random.default_rng(seed_for(seed, system)), states, gaussians)
    require(int(trained.alignment.aligned.sum()), "hold no speech or are too short for their transcripts")
    store.save(trained, out / "trained.npz")
    unaligned = [data.speech.ids[u] for u in np.flatnonzero(~trained.alignment.aligned)]
    write_json(unaligned, out / "unaligned.json")
