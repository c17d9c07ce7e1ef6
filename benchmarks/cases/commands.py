"""Each `speakertree` command and Python function, on a finished run's model, with three amounts of speech."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from benchmarks.kernels import compile_kernels
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import REPEATS, Timing, in_fresh_process, median, run_command, timed
from benchmarks.workflow import read_tsv
from speakertree import api
from speakertree.corpus.audio import read_audio
from speakertree.pipeline.runner import peak_mb

SECONDS = (6, 60, 600)
RATE = 16000


def measure(setup: Setup) -> Iterator[Row]:
    results, folder = setup.results or compile_kernels(setup).results, emptied(setup.work / "commands")
    corpus, recordings = results / "corpus" / "manifest.tsv", folder / "recordings.csv"
    recording, model = folder / "recording.wav", folder / "model.npz"
    manifest = read_tsv(corpus)
    manifest["end"] = [row.end or soundfile.info(row.audio).duration for row in manifest.itertuples()]
    manifest = manifest.astype({"start": float, "end": float})
    manifest["seconds"] = manifest["end"] - manifest["start"]

    def command(seconds: float, *arguments: str | Path) -> Row:
        work = f"`speakertree {arguments[0]}` on {seconds:.0f} s of {results.name}"
        line, log = [Path(sys.executable).with_name("speakertree"), *arguments], folder / f"{arguments[0]}.log"
        return Row(work, median([run_command(line, log) for _ in range(REPEATS)]), notes=f"Median of {REPEATS} runs.")

    yield command(manifest["seconds"].sum(), "check", corpus)
    for wanted in SECONDS:
        enrolment, spoken = (_repeated(half, wanted) for half in _halves_of_one_speaker(manifest))
        enrolment[["utterance", "audio", "speaker", "text", "start", "end"]].to_csv(recordings, index=False)
        samples = np.concatenate([read_audio(row.audio, RATE, row.start, row.end) for row in spoken.itertuples()])
        soundfile.write(recording, samples, RATE)
        seconds = {"enrol": enrolment["seconds"].sum(), "load": 0, "transcribe": len(samples) / RATE}
        yield command(seconds["enrol"], "enrol", results, recordings, "-o", model)
        yield command(seconds["transcribe"], "transcribe", model, recording)
        timings, peak = in_fresh_process(_functions, results, recordings, model, recording)
        for name, timing in timings.items():
            work = f"`{name}()`" + (f" on {seconds[name]:.0f} s of {results.name}" if seconds[name] else "")
            yield Row(work, timing, notes=f"Its second call. The process grew to {peak:.0f} MB.")


def _functions(results: Path, recordings: Path, model: Path, recording: Path) -> tuple[dict[str, Timing], float]:
    api.enrol(results, recordings).transcribe(recording)  # pays for imports and for loading the kernels
    loading, transcriber = timed(api.load, model, cores=1)
    return {
        "enrol": timed(api.enrol, results, recordings, cores=1)[0],
        "load": loading,
        "transcribe": timed(transcriber.transcribe, recording, cores=1)[0],
    }, peak_mb()


def _halves_of_one_speaker(manifest: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the target with the most speech."""
    targets = manifest[manifest["role"] == "target"]
    if targets.empty:  # speakers took turns
        targets = manifest
    own = targets[targets["speaker"] == targets.groupby("speaker")["seconds"].sum().idxmax()]
    return own.iloc[: len(own) // 2], own.iloc[len(own) // 2 :]


def _repeated(utterances: pd.DataFrame, seconds: float) -> pd.DataFrame:
    """The utterances, over and over under new IDs, until they last this long."""
    rows = pd.concat([utterances] * int(1 + seconds // utterances["seconds"].sum()), ignore_index=True)
    return rows.assign(utterance=rows.index)[rows["seconds"].cumsum() - rows["seconds"] < seconds]
