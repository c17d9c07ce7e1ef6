"""Kaldi's side: its recipe, with the options that each corpus is compared under."""

from benchmarks.kaldi.corpus import read_sets
from benchmarks.kaldi.options import Options
from benchmarks.kaldi.recipe import read_results
from benchmarks.kaldi.stages import run_stages
from benchmarks.machine import CORES
from benchmarks.setup import Setup


def kaldi_options(setup: Setup, corpus: str) -> Options:
    kaldi, work = setup.path("kaldi"), setup.work / corpus / "kaldi"
    if corpus == "an4":
        return Options(kaldi, corpus, setup.path("an4"), work, CORES)
    # The recipe's own beam is far slower on this corpus, which would flatter us.
    root, lm = setup.path("speechocean"), setup.path("speechocean_lm")
    return Options(kaldi, corpus, root, work, CORES, lm, beam=10.0, max_active=2000, test_speakers=25)


def trained_tri1(setup: Setup) -> Options:
    """The baseline case's folder. If it has no tri1, that is trained now, untimed."""
    options = kaldi_options(setup, setup.corpus)
    if "tri1" not in read_results(options.work).get("models", {}):
        run_stages(options, ["features", "mono", "tri1"])
    return options


def preload_audio(options: Options) -> None:
    """Otherwise only the side that runs first would wait for the disk."""
    sets = read_sets(options)
    for utterance in sets["train"] + sets["test"]:
        utterance.audio.read_bytes()
