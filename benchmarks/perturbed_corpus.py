"""A corpus of any number of speakers: those of speechocean762, each copy resampled to its own speed and pitch."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

from benchmarks.kaldi.corpus import Utterance, by_speaker, read_speechocean
from benchmarks.machine import CORES

RATE = 16000
SECONDS_PER_SPEAKER = 72  # 250 speakers make 5 hours
SLOWEST, FASTEST = 0.88, 1.12


def write_corpus(speechocean: Path, speakers: int, targets: int, folder: Path) -> Path:
    """The table of this many training speakers and targets. Sizes share their audio."""
    sources = list(by_speaker(u for part in ("train", "test") for u in read_speechocean(speechocean, part)).values())
    folder.mkdir(parents=True, exist_ok=True)
    numbers = range(targets + speakers)
    with ThreadPoolExecutor(CORES) as pool:
        tables = list(pool.map(lambda n: _speaker(n, sources[n % len(sources)], folder), numbers))
    table = pd.concat([own.assign(role="target" if n < targets else "train") for n, own in enumerate(tables)])
    table.to_csv(path := folder / f"corpus-{speakers}-{targets}.csv", index=False)
    return path


def _speaker(number: int, source: list[Utterance], folder: Path) -> pd.DataFrame:
    """One speaker's segments. Their table is written last, so it shows that their audio is whole."""
    name, speed = f"speaker{number:05}", np.random.default_rng(number).uniform(SLOWEST, FASTEST)
    table = folder / f"{name}.csv"
    if not table.exists():
        rows, end, utterances = [], 0, cycle(source)
        with soundfile.SoundFile(folder / f"{name}.flac", "w", RATE, 1, "PCM_16") as audio:
            while end < SECONDS_PER_SPEAKER * RATE:
                utterance = next(utterances)
                samples, rate = soundfile.read(utterance.audio, dtype="float32")
                samples = soxr.resample(samples, rate * speed, RATE).clip(-1, 1)
                audio.write(samples)
                start, end = end, end + len(samples)
                text = " ".join(utterance.words)
                rows.append((f"{name}.flac", name, f"{name}-{len(rows):03}", start / RATE, end / RATE, text))
        segments = pd.DataFrame(rows, columns=["audio", "speaker", "utterance", "start", "end", "text"])
        segments.to_csv(partial := table.with_suffix(".partial"), index=False)
        partial.replace(table)
    return pd.read_csv(table, dtype=str, keep_default_na=False)
