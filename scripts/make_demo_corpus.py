"""Synthesise the demo corpus: Spanish words from adults, young speakers, and young speakers who mispronounce.

It needs espeak-ng, and writes to the package's demo folder unless given another.
"""

import argparse
import csv
import io
import re
import shutil
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy.signal import lfilter

SEED = 1
RATE = 16_000
OPUS_COMPRESSION = 0.968  # libsndfile's scale from 0 to 1; about 14 kbit/s
MAX_BYTES = 7_000_000

# Each line is a family of words that differ in one or two phones.
WORDS = """
    pato gato dato rato plato
    pala bala mala sala
    casa caza taza cama cana caña capa cara
    pero perro pelo peso pecho mesa
    boca foca roca ropa sopa copa
    mano mono moño toro loro pollo bollo
    ocho ojo oso
    luna cuna lupa pino vino piña
    fuego juego puente fuente diente
"""
# Castilian spelling, as far as these words need it. Any other letter is its own phone.
SPELLING = {
    "ch": "ch",
    "ll": "ll",
    "rr": "rr",
    "ue": "w e",
    "ie": "y e",
    "c": "k",
    "j": "x",
    "ñ": "ny",
    "v": "b",
    "z": "th",
}
ESPEAK_PHONES = {"ch": "tS", "ll": "l^", "ny": "n^", "r": "**", "rr": "R2", "th": "T", "y": "j"}
VOWELS = set("aeiou")


class VoiceType(NamedTuple):
    """A cluster of similar voices."""

    variants: tuple[str, ...]  # espeak-ng's voice variants
    formant_scale: float  # above 1 for a vocal tract shorter than the variant's; scales the pitch too
    pitch: int  # espeak-ng's scale from 0 to 99
    ages: tuple[int, int]
    genders: str


# The difficulty is set from here to SEGMENT_MARGIN.
MEN = VoiceType(("m1", "m2", "m3", "m4", "m6", "m7"), 1.0, 45, (22, 60), "m")
WOMEN = VoiceType(("f1", "f2", "f3", "f4", "f5"), 1.0, 45, (22, 60), "f")
YOUNG = (
    VoiceType(("f2", "f4"), 1.17, 50, (6, 8), "fm"),
    VoiceType(("m3", "m7"), 1.25, 90, (9, 12), "mf"),
    VoiceType(("f1", "f5"), 1.10, 45, (12, 16), "f"),
    VoiceType(("m2", "m6"), 1.15, 65, (13, 16), "m"),
)
SPEAKERS = {"train": 14, "reference": 24, "target": 6}
SESSIONS = {"train": 2, "reference": 1, "target": 4}
WORDS_PER_MINUTE = {"train": 160, "reference": 150, "target": 135}

# Common patterns in children's speech disorders, as substitutions on space-separated phones.
MISPRONUNCIATIONS = (
    {"rr": "d", "r": "d"},  # no rhotics
    {"k": "t", "g": "d"},  # velar fronting
    {"s": "th", "ch": "t"},  # lisping
    {"f": "p", "x": "k"},  # stopping
    {"b": "p", "d": "t", "g": "k"},  # devoicing
    {"ny": "n", "ll": "y", "l": "y"},  # gliding and lost palatals
    {"p l": "p", "n t": "t", "w e": "e", "rr": ""},  # deletions
)
PATTERNS_PER_TARGET = 2
MISPRONOUNCED_SHARE = 0.8  # of the occasions on which a pattern applies


class Spread(NamedTuple):
    """A standard deviation at each level."""

    speaker: float
    session: float
    word: float


FORMANT_SPREAD = Spread(0.025, 0.008, 0.012)  # log scale
TEMPO_SPREAD = Spread(0.08, 0.05, 0.10)  # log scale
PITCH_SPREAD = Spread(6, 3, 6)
TILT_SPREAD = Spread(0.15, 0.05, 0.05)  # the coefficient of a one-zero filter
LEVEL_SPREAD_DB = Spread(2, 1, 2)
SNR_DB = (16, 26)  # of a session
NOISE_SPREAD_DB = 1.5  # from word to word
SEGMENT_MARGIN = (0.1, 0.25)  # seconds of background on either side of a word
SPEECH_LEVEL_DB = -26  # RMS, below full scale
TICK = RATE // 100  # segments begin and end on hundredths of a second


class Voice(NamedTuple):
    log_formant_scale: float
    log_words_per_minute: float
    pitch: float
    tilt: float
    level_db: float

    def varied(self, level: str, rng: np.random.Generator) -> "Voice":
        spreads = FORMANT_SPREAD, TEMPO_SPREAD, PITCH_SPREAD, TILT_SPREAD, LEVEL_SPREAD_DB
        return Voice(*rng.normal(self, [getattr(spread, level) for spread in spreads]))


@dataclass(frozen=True)
class Speaker:
    id: str
    role: str
    age: int
    gender: str
    variant: str
    voice: Voice
    substitutions: dict[str, str]


def seeded(name: str) -> np.random.Generator:
    return np.random.default_rng([SEED, zlib.crc32(name.encode())])


def pronounce(word: str) -> str:
    letters = re.findall("|".join([*SPELLING, "."]), re.sub("^r", "rr", word))
    return " ".join(SPELLING.get(letter, letter) for letter in letters)


def mispronounce(phones: str, substitutions: dict[str, str], rng: np.random.Generator) -> str:
    def substitute(match: re.Match[str]) -> str:
        return substitutions[match[0]] if rng.random() < MISPRONOUNCED_SHARE else match[0]

    return re.sub(rf"\b(?:{'|'.join(substitutions)})\b", substitute, phones) if substitutions else phones


def make_speakers() -> Iterator[Speaker]:
    for role, count in SPEAKERS.items():
        types = (MEN, WOMEN) if role == "train" else YOUNG
        for index in range(count):
            name = f"{'adult' if role == 'train' else role}{index + 1:02}"
            rng, kind, turn = seeded(name), types[index % len(types)], index // len(types)
            typical = Voice(np.log(kind.formant_scale), np.log(WORDS_PER_MINUTE[role]), kind.pitch, 0, SPEECH_LEVEL_DB)
            # Targets take the patterns in turn, so that each pattern occurs.
            patterns = range(index * PATTERNS_PER_TARGET, (index + 1) * PATTERNS_PER_TARGET) if role == "target" else ()
            yield Speaker(
                id=name,
                role=role,
                age=int(rng.integers(*kind.ages, endpoint=True)),
                gender=str(rng.choice(list(kind.genders))),
                variant=kind.variants[turn % len(kind.variants)],
                voice=typical.varied("speaker", rng),
                substitutions={
                    a: b for k in patterns for a, b in MISPRONUNCIATIONS[k % len(MISPRONUNCIATIONS)].items()
                },
            )


def say(phones: str, variant: str, voice: Voice) -> np.ndarray:
    """One word, without silence around it."""
    symbols = [ESPEAK_PHONES.get(phone, phone) for phone in phones.split()]
    stressed = [index for index, symbol in enumerate(symbols) if symbol in VOWELS][-2]  # true of all WORDS
    symbols.insert(stressed, "'")
    # Playing a sound faster raises all its formants, as a shorter vocal tract does. Slower speech restores the tempo.
    scale = np.exp(voice.log_formant_scale)
    speed, pitch = round(np.exp(voice.log_words_per_minute) / scale), round(np.clip(voice.pitch, 0, 99))
    options = ["-v", f"es+{variant}", "-s", str(speed), "-p", str(pitch), "-a", "60", "-z", "--stdout"]
    wav = subprocess.run(["espeak-ng", *options, f"[[{''.join(symbols)}]]"], capture_output=True, check=True).stdout
    samples, rate = soundfile.read(io.BytesIO(wav))
    samples = lfilter([1, voice.tilt], [1], soxr.resample(samples, rate * scale, RATE))
    audible = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())
    samples = samples[audible[0] : audible[-1] + 1]
    return samples / samples.std() * 10 ** (voice.level_db / 20)


def record_session(speaker: Speaker, session: int) -> tuple[np.ndarray, list[tuple[str, float, float]]]:
    """Every word once, in a random order: the samples, and each word with its start and end in seconds."""
    rng = seeded(f"{speaker.id}/{session}")
    voice = speaker.voice.varied("session", rng)
    words, pieces = rng.permutation(WORDS.split()).tolist(), []
    for word in words:
        phones = mispronounce(pronounce(word), speaker.substitutions, rng)
        samples = say(phones, speaker.variant, voice.varied("word", rng))
        before, after = (rng.uniform(*SEGMENT_MARGIN, size=2) * RATE).astype(int)
        pieces.append(np.pad(samples, (before, after + -(before + len(samples) + after) % TICK)))
    edges = np.cumsum([0, *map(len, pieces)])

    noise = lfilter([1], [1, -rng.uniform(0.7, 0.95)], rng.standard_normal(edges[-1]))  # mostly low, like a room's
    noise_db = voice.level_db - rng.uniform(*SNR_DB) + rng.normal(0, NOISE_SPREAD_DB, len(edges))
    noise *= 10 ** (np.interp(np.arange(edges[-1]), edges, noise_db) / 20) / noise.std()
    segments = list(zip(words, edges[:-1] / RATE, edges[1:] / RATE, strict=True))
    return (np.concatenate(pieces) + noise).clip(-1, 1), segments


def write_corpus(folder: Path) -> None:
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    rows = [["audio", "speaker", "text", "utterance", "session", "role", "start", "end", "age", "gender"]]
    for speaker in make_speakers():
        for session in range(1, SESSIONS[speaker.role] + 1):
            samples, segments = record_session(speaker, session)
            audio = f"audio/{speaker.id}-{session}.opus"
            soundfile.write(folder / audio, samples, RATE, "OPUS", format="OGG", compression_level=OPUS_COMPRESSION)
            for number, (word, start, end) in enumerate(segments, 1):
                utterance, times = f"{speaker.id}-{session}-{number:02}", (f"{start:.2f}", f"{end:.2f}")
                row = audio, speaker.id, word, utterance, session, speaker.role, *times, speaker.age, speaker.gender
                rows.append([str(cell) for cell in row])
    with (folder / "corpus.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)
    lexicon = "".join(f"{word}\t{pronounce(word)}\n" for word in sorted(WORDS.split()))
    (folder / "lexicon.txt").write_text(lexicon, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "src/speakertree/demo")
    folder = parser.parse_args().folder
    if not shutil.which("espeak-ng"):
        raise SystemExit("espeak-ng is not installed. On Debian: apt install espeak-ng")
    write_corpus(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    if size > MAX_BYTES:
        raise SystemExit(f"{folder} holds {size:,} bytes, more than {MAX_BYTES:,}. Raise OPUS_COMPRESSION.")
    print(f"Wrote {size:,} bytes to {folder}")


if __name__ == "__main__":
    main()
