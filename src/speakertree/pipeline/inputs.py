"""The user's corpus and files, found and checked before any job starts."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from speakertree.corpus.lexicon import read_lexicon
from speakertree.corpus.load import load_corpus
from speakertree.errors import UserError
from speakertree.pipeline.cache import RESULTS, key_of
from speakertree.pipeline.config import DEMO, Config
from speakertree.pipeline.sources import SourceFile, model_folder
from speakertree.pretrained.encoder import Tap
from speakertree.pretrained.hub import Pretrained

LIST_PHRASES, LIST_REPEATS, LIST_STRAYS = 1000, 2, 0.05
NARROWBAND_SHARE = 0.05  # of the utterances; with more under 16 kHz, everything is analysed at 8 kHz
LEAST_OVERLAP = 0.5
LAYER_SHARES = (0.75, 1.0)  # of the encoder's depth


def download_folder(config: Config) -> Path:
    return RESULTS / "downloads" / key_of(config.download)


def is_short_list(sentences: Sequence[str]) -> bool:
    """Whether a new utterance is all but sure to repeat one of these: hardly any was said only once."""
    counts = Counter(sentences)
    strays = sum(count == 1 for count in counts.values())
    return 0 < len(counts) <= min(LIST_PHRASES, len(sentences) / LIST_REPEATS) and strays <= LIST_STRAYS * len(
        sentences
    )


class Inputs:
    def __init__(self, config: Config, memos: Path | None) -> None:
        """`memos` is a folder in which to remember what the audio files hold."""
        self.config = config
        self.source = config.corpus or str(DEMO / "corpus.csv" if config.is_demo else download_folder(config))
        memo = memos / f"{key_of(self.source)}.json" if memos else None
        self.corpus = load_corpus(
            self.source, config.reading, config.roles, config.seed, memo, has_base=bool(config.base)
        )
        bundled = (None, None) if config.base else (self.corpus.lexicon, self.corpus.lm)
        self.lexicon = self._file("lexicon", config.lexicon, DEMO / "lexicon.txt" if config.is_demo else bundled[0])
        self.lm = self._file("lm", config.lm, bundled[1])
        if config.acoustic_model.units == "phones" and not self.lexicon and not config.base:
            raise UserError("acoustic_model.units is phones, but there is no lexicon. Give one with lexicon=PATH.")
        self.tap = self._tap()

    def _file(self, setting: str, name: str | None, default: Path | None) -> SourceFile | None:
        if name is None:
            return SourceFile.at(default, setting) if default else None
        first = self.source if isinstance(self.source, str) else self.source[0]
        return SourceFile.at(name.replace("{corpus}", first if isinstance(first, str) else first.path), setting)

    @cached_property
    def base(self) -> dict[str, SourceFile]:
        files = sorted(model_folder(self.config.base).iterdir()) if self.config.base else []
        return {file.name: SourceFile.at(file, "base") for file in files if file.is_file() and file.name[0] != "."}

    @cached_property
    def _base_settings(self) -> dict[str, Any]:
        return json.loads(Path(self.base["settings.json"].path).read_text(encoding="utf-8"))

    def _tap(self) -> Tap | None:
        """The pretrained encoder's layers, if there is one. A base model dictates them."""
        name, layers = self.config.frontend, self.config.encoder.layers
        model = None if name.lower() == "mfcc" else Pretrained.named(name)
        if self.base:
            tap = Tap.restored(self._base_settings.get("tap"))
            if model and not (tap and tap.model.digest == model.digest):
                raise UserError(f"The base model was not trained on the front end {name}. Leave out frontend, or base.")
            if tap:
                tap.model.folder()  # a missing model stops the run here
            return tap
        if model is None:
            return None
        if layers and max(layers) > model.depth:
            raise UserError(f"encoder.layers names layer {max(layers)}, and {name} has {model.depth}.")
        return Tap(model, sorted(set(layers or (math.ceil(share * model.depth) for share in LAYER_SHARES))))

    @cached_property
    def frontend(self) -> dict[str, Any]:
        """A base model dictates it. Otherwise all audio is brought to the bandwidth that nearly all of it has."""
        if self.base:
            return self._base_settings["frontend"]
        narrow = sum(u.rate < 16000 for u in self.corpus.utterances)
        targets = {speaker for cast in self.corpus.casts for speaker in cast.target}
        own = [u.rate < 16000 for u in self.corpus.utterances if u.speaker in targets]
        is_narrow = narrow > NARROWBAND_SHARE * len(self.corpus.utterances) or sum(own) > len(own) / 2
        return {
            "rate": self.config.features.rate or (8000 if is_narrow else 16000),
            "vad": self.config.vad.model_dump(),
        }

    def check_vocabulary(self) -> None:
        """Refuse a lexicon or LM that is plainly not meant for this corpus, or for the other."""
        from speakertree.decode.vocabulary import lm_words  # it brings pandas

        spoken = Counter(word for utterance in self.corpus.utterances for word in (utterance.text or "").split())
        uses_lexicon = self.config.acoustic_model.units in ("auto", "phones")
        lexicon = set(read_lexicon(self.lexicon.path)) if self.lexicon and uses_lexicon else None
        words = lm_words(Path(self.lm.path)) if self.lm else None
        if self.lexicon and self.lm and lexicon and words is not None:
            shared = len(words & lexicon)
            if shared < LEAST_OVERLAP * min(len(words), len(lexicon)):
                raise UserError(
                    f"{self.lm.path} and {self.lexicon.path} share only {shared} of their {len(words)} and "
                    f"{len(lexicon)} words. Give a language model and a lexicon of the same language and spelling."
                )
        if self.lexicon and lexicon and not self.base:
            missing = Counter({word: count for word, count in spoken.items() if word not in lexicon})
            if missing.total() > LEAST_OVERLAP * spoken.total():
                raise UserError(
                    f"{self.lexicon.path} lacks {100 * missing.total() / spoken.total():.0f}% of the words, such "
                    f"as {', '.join(word for word, _ in missing.most_common(5))}. Add them, or give no lexicon and "
                    "letters will be the units."
                )
