"""Pronunciation lexicons in the styles of CMUdict, Sphinx, Kaldi and the Montreal Forced Aligner."""

import re
import unicodedata
from pathlib import Path

from speakertree.corpus.problems import refuse
from speakertree.corpus.text import normalise, numbered_lines
from speakertree.errors import UserError

Lexicon = dict[str, list[tuple[tuple[str, ...], float]]]

VARIANT_MARK = re.compile(r"(?<=\S)\(\d+\)")
_COMMENT_STARTS = (";;", "#", "//")
_NUMBER = re.compile(r"-?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_ARPABET_VOWELS = "AA AE AH AO AW AX AXR AY EH ER EY IH IX IY OW OY UH UW UX"
_UNSTRESSED = {vowel + stress: vowel for vowel in _ARPABET_VOWELS.split() for stress in "012"}


def read_lexicon(path: str | Path) -> Lexicon:
    """Each normalised word's pronunciations, in the file's order, with their probabilities.

    Entries that no normalised transcript can hold, such as `<unk>` and phrases, are passed over.
    """
    entries, problems = [], []
    for number, line in numbered_lines(path):
        if line.startswith(_COMMENT_STARTS):
            continue
        try:
            word, phones, probability = _parse_entry(line)
        except ValueError as error:
            problems.append(f"{path}, line {number}: {error}")
            continue
        if word and " " not in word:
            entries.append((word, phones, probability))
    refuse(problems)
    if not entries:
        raise UserError(f"{path}: no pronunciations. Write a word and its phones on each line, such as 'cat K AE T'.")

    # One string object per phone, which saves most of a large lexicon's memory.
    spelling = _without_stress({phone for _, phones, _ in entries for phone in phones.split()})
    lexicon: Lexicon = {}
    for word, phones, probability in entries:
        _add(lexicon.setdefault(word, []), tuple(map(spelling.__getitem__, phones.split())), probability)
    return lexicon


def _parse_entry(line: str) -> tuple[str, str, float]:
    if not line.isascii():
        line = unicodedata.normalize("NFC", line)
    if "#" in line:
        line = re.split(r"\s#\s", line)[0]
    word, *rest = line.split(None, 1)
    if line.count("\t") == 1:
        word, *rest = line.split("\t")  # before a tab, a word may hold spaces
    if not rest:
        raise ValueError(f"'{word}' has no phones. Write them after it, separated by spaces.")
    phones, probability = rest[0].strip(), 1.0
    if phones[0] in "0123456789.,-":
        phones, probability = _split_probability(phones)
    if word.endswith(")"):
        word = VARIANT_MARK.sub("", word)
    return "" if word.upper() == "!SIL" else normalise(word), phones, probability


def _split_probability(text: str) -> tuple[str, float]:
    fields = text.split()
    # SAMPA has phones called 2, 3, 6 and 9.
    if not _NUMBER.fullmatch(fields[0]) or (fields[0].isdigit() and int(fields[0]) > 1):
        return text, 1.0
    probability = float(fields[0].replace(",", "."))
    if not 0 < probability <= 1:
        raise ValueError(f"the probability {fields[0]} must be above 0 and at most 1.")
    # Three more numbers are the silence probabilities of Kaldi and the Montreal Forced Aligner.
    numbers = 4 if len(fields) > 4 and all(map(_NUMBER.fullmatch, fields[1:4])) else 1
    if len(fields) == numbers:
        raise ValueError("there are no phones after the probability. Write them, separated by spaces.")
    return " ".join(fields[numbers:]), probability


def _without_stress(phones: set[str]) -> dict[str, str]:
    """Digits are stress only in ARPAbet. Pinyin's AO1 and ER2 keep their tones, since other finals have tones too."""
    numbered = {phone for phone in phones if phone[-1].isdigit() and phone[0].isalpha()}
    stressed = {phone for phone in numbered if phone.upper() in _UNSTRESSED}
    if len(stressed) <= len(numbered) / 2:
        stressed = set()
    return {phone: phone[:-1] if phone in stressed else phone for phone in phones}


def _add(variants: list[tuple[tuple[str, ...], float]], phones: tuple[str, ...], probability: float) -> None:
    for index, (known, known_probability) in enumerate(variants):
        if known == phones:
            variants[index] = (phones, max(probability, known_probability))
            return
    variants.append((phones, probability))
