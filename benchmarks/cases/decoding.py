"""The search alone, on one core: `tri` against Kaldi's two decoders on tri1.

Both sides start from finished features, and their times include loading the model and the graph. Ours leaves out
starting Python and loading the kernels; its graph starts empty at each beam.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.kaldi.features import pipeline
from benchmarks.kaldi.graph import build_graph
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.rows import write_rows
from benchmarks.kaldi.scoring import read_hypotheses
from benchmarks.machine import on_cores
from benchmarks.peer import trained_tri1
from benchmarks.setup import Setup
from benchmarks.table import Row
from benchmarks.targets import Sample, decode, sample_targets
from benchmarks.timing import Timing, in_fresh_process, timed
from benchmarks.workflow import finished_baseline
from speakertree import store
from speakertree.corpus.text import normalise
from speakertree.decode.recogniser import Recogniser

SECONDS = 480
OUR_BEAMS, KALDI_BEAMS = (4, 5, 6, 7, 8, 9, 10, 12, 14), (7, 10, 13)
KALDI_DECODERS = {
    "gmm-decode-faster": "tri1/mdl sample/HCLG.fst ark:sample/feats.ark",
    # Only the best path is wanted, so lattices are made as cheap as they can be.
    "gmm-latgen-faster": (
        "--lattice-beam=0.1 --determinize-lattice=false tri1/mdl tri1/HCLG.fst ark:sample/feats.ark ark:/dev/null"
    ),
}


class Trial(NamedTuple):
    setting: str
    timing: Timing
    wer: float


def measure(setup: Setup) -> Iterator[Row]:
    recipe, sample = Recipe(trained_tri1(setup)), sample_targets(finished_baseline(setup), SECONDS)
    our_ids = _prepare_kaldi(recipe, sample)
    with on_cores(1):
        ours, peers = in_fresh_process(_our_trials, sample), list(_kaldi_trials(recipe, sample, our_ids))

    words = sum(len(u.text.split()) for u in sample.utterances)
    yield Row(
        f"decoding {sample.seconds:.0f} s of {setup.corpus} ({words} words), one core",
        our_wer={trial.setting: trial.wer for trial in ours},
        notes=f"Our times: {', '.join(f'{trial.setting} {trial.timing.wall:.2f} s' for trial in ours)}.",
    )
    for peer in peers:
        match, is_best = _fastest(ours, peer.wer), _fastest(peers, peer.wer) is peer
        yield Row(
            f"decoding, against {peer.setting}",
            match.timing if match else None,
            peer.timing,
            "4x" if is_best else "",
            {match.setting: match.wer} if match else {},
            {"tri1": peer.wer},
            ("" if match else "None of our beams is as accurate. ")
            + ("" if is_best else "Another of Kaldi's settings is faster and as accurate."),
        )


def _fastest(trials: list[Trial], wer: float) -> Trial | None:
    return min((trial for trial in trials if trial.wer <= wer), key=lambda trial: trial.timing.wall, default=None)


def _our_trials(sample: Sample) -> list[Trial]:
    first = store.load(Recogniser, sample.recogniser)
    prepared = sample.prepare(first)
    decode(first, prepared[:1])  # loads the kernels

    def load_and_decode(beam: float) -> dict[str, str]:
        return decode(replace(store.load(Recogniser, sample.recogniser), beam=beam), prepared)

    runs = {beam: timed(load_and_decode, float(beam), cores=1) for beam in OUR_BEAMS}
    return [Trial(f"beam-{beam}", timing, sample.wer(heard)) for beam, (timing, heard) in runs.items()]


def _prepare_kaldi(recipe: Recipe, sample: Sample) -> dict[str, str]:
    """Write the graphs and the sample's features. Returns our ID for each of Kaldi's."""
    kaldi_ids = {u.audio.resolve(): u.id for u in recipe.sets["test"]}
    our_ids = {kaldi_ids[Path(u.audio).resolve()]: u.id for u in sample.utterances}
    write_rows(recipe.work / "sample/ids", ([name] for name in our_ids))
    build_graph(recipe, "tri1")
    recipe.run(
        "fstconvert --fst_type=vector tri1/HCLG.fst sample/HCLG.fst",
        f"subset-feats --include=sample/ids {pipeline(recipe, 'test/JOB', 'tri1')} ark:sample/feats.JOB",
        f"cat {recipe.each('sample/feats.JOB')} > sample/feats.ark",
    )
    return our_ids


def _kaldi_trials(recipe: Recipe, sample: Sample, our_ids: dict[str, str]) -> Iterator[Trial]:
    options = recipe.options
    shared = f"--max-active={options.max_active} --acoustic-scale={1 / options.lm_weight} --allow-partial=true"
    for program, arguments in KALDI_DECODERS.items():
        for beam in KALDI_BEAMS:
            timing, _ = timed(recipe.run, f"{program} --beam={beam} {shared} {arguments} ark,t:sample/hyp", cores=1)
            heard = {our_ids[name]: normalise(text) for name, text in read_hypotheses(recipe, "sample/hyp").items()}
            yield Trial(f"{program} at beam {beam}", timing, sample.wer(heard))
