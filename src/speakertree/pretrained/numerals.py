"""Whisper writes 21 where a transcript has twenty one."""

import re
from contextlib import suppress

import jiwer
from num2words import num2words

from speakertree.corpus.text import normalise

_NUMERAL = re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(st|nd|rd|th)?(?![^\W\d_])")


def _readings(numeral: re.Match[str], language: str) -> list[str]:
    """As a number, a year, digit by digit, or as it stands, which is all there is for a language without rules."""
    digits, found = numeral[1].replace(",", ""), []
    ways = [([digits], "ordinal")] if numeral[2] else [([digits], "cardinal"), ([digits], "year"), (digits, "cardinal")]
    for numbers, kind in ways:
        with suppress(NotImplementedError, OverflowError, ValueError, LookupError, AttributeError, TypeError):
            words = " ".join(num2words(int(number), lang=language, to=kind) for number in numbers)
            found += [words.replace("-", " "), words]
    return [f" {reading} " for reading in found] + [numeral[0]]


def spelled_out(text: str, language: str, reference: str) -> str:
    """The text normalised, with each numeral read in the way that is closest to the reference."""

    def errors(candidate: str) -> int:
        counts = jiwer.process_words(reference, normalise(candidate))
        return counts.substitutions + counts.deletions + counts.insertions

    for numeral in reversed(list(_NUMERAL.finditer(text))):
        before, after = text[: numeral.start()], text[numeral.end() :]
        text = min((before + reading + after for reading in _readings(numeral, language)), key=errors)
    return normalise(text)
