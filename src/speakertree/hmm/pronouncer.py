"""The acoustic units, and how any word is spelled in them."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from speakertree.corpus.lexicon import Lexicon

Kind = Literal["phones", "letters", "words"]
SPECIAL_UNITS = ["<sil>", "<unk>"]  # tying.SILENCE and tying.UNKNOWN
UNITS_PER_WORD = 5  # a whole-word model is this many 3-state units in a row


def _spell(word: str, kind: Kind) -> tuple[str, ...]:
    if kind == "words":
        return tuple(f"{word}/{part}" for part in range(UNITS_PER_WORD))
    # A Hangul syllable is one character made of two or three letters.
    letters = "".join(unicodedata.normalize("NFD", char) if "가" <= char <= "힣" else char for char in word)
    return tuple(letter for letter in letters if letter not in "'-_") or (word,)


@dataclass(frozen=True)
class Pronouncer:
    kind: Kind
    units: list[str]
    lexicon: Lexicon  # empty unless the units are phones

    @classmethod
    def from_lexicon(cls, lexicon: Lexicon) -> Self:
        phones = {phone for variants in lexicon.values() for spelling, _ in variants for phone in spelling}
        return cls("phones", SPECIAL_UNITS + sorted(phones), lexicon)

    @classmethod
    def from_words(cls, words: Iterable[str], kind: Kind) -> Self:
        return cls(kind, SPECIAL_UNITS + sorted({unit for word in set(words) for unit in _spell(word, kind)}), {})

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {unit: index for index, unit in enumerate(self.units)}

    @property
    def remedy(self) -> str:
        """What to do about a word that can't be said."""
        return {
            "phones": "Add such words to the lexicon and run the pipeline again.",
            "letters": "Use only letters that the training transcripts have.",
            "words": "Its units are whole words; for new words, train with acoustic_model: {units: letters}.",
        }[self.kind]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and bool(word in self.lexicon or self.pronounce(word))

    def pronounce(self, word: str) -> list[tuple[list[int], float]]:
        """Each variant's units and its cost relative to the likeliest. Empty for a word that can't be said."""
        variants = self.lexicon.get(word, []) if self.kind == "phones" else [(_spell(word, self.kind), 1.0)]
        likeliest, ids = max((probability for _, probability in variants), default=1.0), self._ids
        return [
            ([ids[unit] for unit in spelling], math.log(likeliest / probability))
            for spelling, probability in variants
            if probability > 0 and all(unit in ids for unit in spelling)
        ]
