"""Each `speakertree` command from start to exit, on the model and corpus of a finished run."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import soundfile

from benchmarks.kernels import compile_kernels
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import Timing, run_command
from benchmarks.workflow import read_tsv
from speakertree.corpus.audio import read_audio

ENROL_SECONDS, RATE, REPEATS = 60, 16000, 3


def measure(setup: Setup) -> Iterator[Row]:
    results, folder = setup.results or compile_kernels(setup).results, emptied(setup.work / "commands")
    corpus, recordings = results / "corpus" / "manifest.tsv", folder / "recordings.csv"
    sentence, model = folder / "sentence.wav", folder / "model.npz"
    manifest = read_tsv(corpus)
    manifest["end"] = [row.end or soundfile.info(row.audio).duration for row in manifest.itertuples()]
    manifest = manifest.astype({"start": float, "end": float})
    manifest["seconds"] = manifest["end"] - manifest["start"]
    enrolment, spoken = _split_one_speaker(manifest)
    enrolment[["audio", "speaker", "text", "start", "end"]].to_csv(recordings, index=False)
    soundfile.write(sentence, read_audio(spoken["audio"], RATE, spoken["start"], spoken["end"]), RATE)

    for arguments, seconds in (
        (["check", corpus], manifest["seconds"].sum()),
        (["enrol", results, recordings, "-o", model], enrolment["seconds"].sum()),
        (["transcribe", model, sentence], spoken["seconds"]),
    ):
        work = f"`speakertree {arguments[0]}` on {seconds:.1f} s of {results.name}"
        yield Row(work, _median(arguments, folder / f"{arguments[0]}.log"), notes=f"Median of {REPEATS} runs.")


def _split_one_speaker(manifest: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The first minute of the target with the most speech, and their last utterance, which it never includes."""
    targets = manifest[manifest["role"] == "target"]
    if targets.empty:  # speakers took turns
        targets = manifest
    own = targets[targets["speaker"] == targets.groupby("speaker")["seconds"].sum().idxmax()]
    earlier = own.iloc[:-1]
    return earlier[earlier["seconds"].cumsum() - earlier["seconds"] < ENROL_SECONDS], own.iloc[-1]


def _median(arguments: list[str | Path], log: Path) -> Timing:
    timings = [run_command([Path(sys.executable).with_name("speakertree"), *arguments], log) for _ in range(REPEATS)]
    return sorted(timings, key=lambda timing: timing.wall)[REPEATS // 2]
