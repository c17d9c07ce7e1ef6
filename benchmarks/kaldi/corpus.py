"""The utterances and lexicons of AN4 and speechocean762, read without any code of speakertree."""

import re
import wave
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from benchmarks.kaldi.options import SETTINGS, Options
from benchmarks.kaldi.rows import read_rows

UNKNOWN = "<UNK>"
Lexicon = list[tuple[str, tuple[str, ...]]]


class Utterance(NamedTuple):
    id: str  # starts with the speaker, so that utterances and speakers sort alike
    speaker: str
    audio: Path
    words: tuple[str, ...]

    def seconds(self) -> float:
        with wave.open(str(self.audio)) as audio:
            return audio.getnframes() / audio.getframerate()


def read_an4(root: Path, part: str) -> Iterator[Utterance]:
    texts = {row[-1].strip("()"): row[:-1] for row in read_rows(root / f"etc/an4_{part}.transcription")}
    for (entry,) in read_rows(root / f"etc/an4_{part}.fileids"):
        _, speaker, name = entry.split("/")
        words = tuple(word for word in texts[name] if word not in ("<s>", "</s>"))
        # IDs seed the flat start, so they are spelled as in Kaldi's AN4 recipe.
        key = f"{speaker}-{name.replace(f'-{speaker}', '')}"
        yield Utterance(key, speaker, root / f"wav/{entry}.wav", words)


def read_speechocean(root: Path, part: str) -> Iterator[Utterance]:
    owner, audio = (dict(read_rows(root / part / file)) for file in ("utt2spk", "wav.scp"))
    for name, *words in read_rows(root / part / "text"):
        yield Utterance(f"{owner[name]}-{name}", owner[name], root / audio[name], tuple(words))


def by_speaker(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    return {speaker: list(own) for speaker, own in groupby(sorted(utterances), lambda u: u.speaker)}


def read_sets(options: Options) -> dict[str, list[Utterance]]:
    """`short` trains mono; `enrol` and `heldout` are the halves of each test speaker's utterances."""
    read = read_an4 if options.corpus == "an4" else read_speechocean
    train = sorted(read(options.root.resolve(), "train"))
    speakers = list(by_speaker(read(options.root.resolve(), "test")).values())
    wanted = options.test_speakers or len(speakers)
    speakers = speakers[:: max(1, len(speakers) // wanted)][:wanted]
    return {
        "train": train,
        "short": sorted(train, key=Utterance.seconds)[: SETTINGS[options.corpus].mono_utterances],
        "test": [u for own in speakers for u in own],
        "enrol": [u for own in speakers for u in own[: len(own) // 2]],
        "heldout": [u for own in speakers for u in own[len(own) // 2 :]],
    }


def read_lexicon(options: Options) -> Lexicon:
    """Distinct pronunciations, without variant numbers and stress digits."""
    path = options.root / ("etc/an4.dic" if options.corpus == "an4" else "resource/lexicon.txt")
    entries = [
        (re.sub(r"\(\d+\)$", "", word), tuple(phone.rstrip("012") for phone in phones))
        for word, *phones in read_rows(path)
    ]
    return [*dict.fromkeys(entries), (UNKNOWN, ("SIL",))]
