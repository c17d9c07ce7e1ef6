"""Text files, and the one normaliser for transcripts, lexicons, language models and scoring."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from speakertree.errors import UserError

_TAG = re.compile(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|\+\+[^\s+]+\+\+")
# Apostrophes, hyphens, underscores and Catalan's middle dot belong to a word only between two of its letters.
_JOINERS = "'-_·"
_LOOSE_JOINER = re.compile(r"['\-_·]{2,}|(?<!\S)['\-_·]|['\-_·](?!\S)")
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`′׳\u1ffd", "'"))
_SPECIAL_CHARACTERS = {
    "\u2010": "-",  # the typographic hyphen; dashes separate words
    "\u200b": " ",  # the zero-width space separates words in Thai and Khmer
    "\u0640": "",  # Arabic tatweel only stretches a word
    "\ufe0f": "",  # the mark that follows an emoji
}


class _WordCharacters(dict[int, str]):
    """A translation table, filled on demand: letters, marks and digits stay, and punctuation becomes a space."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in _SPECIAL_CHARACTERS:
            self[code] = _SPECIAL_CHARACTERS[character]
        elif category[0] in "LMN" or character in _JOINERS:
            self[code] = character
        else:
            self[code] = "" if category == "Cf" else " "  # Cf: soft hyphens, joiners, direction marks
        return self[code]


_WORD_CHARACTERS = _WordCharacters()


def normalise(text: str) -> str:
    """Lower-case words separated by single spaces, without punctuation or tags such as [cough] and <unk>."""
    if text.isascii() and text.isalnum():
        return text.lower()
    # Apostrophes go first, since NFKC splits an acute accent typed as one; and again, since NFKC can make one.
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).translate(_APOSTROPHES)
    text = _TAG.sub(" ", text).lower().translate(_WORD_CHARACTERS)
    text = re.sub("i\u0307+", "i", unicodedata.normalize("NFC", text))  # Turkish İ lowers to i and a spare dot
    return " ".join(_LOOSE_JOINER.sub(" ", unicodedata.normalize("NFC", text)).split())


def read_text(path: str | Path) -> str:
    remedy = 'Save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx).'
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: this is not UTF-8 text. {remedy}") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path.") from None
    if "\0" in text:
        raise UserError(f"{path}: this is not UTF-8 text. {remedy}")
    return text


def numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with the numbers that an editor shows."""
    # Files joined with `cat` keep their byte-order marks, and old DOS tools end a file with Ctrl-Z.
    text = read_text(path).replace("\ufeff", "").removesuffix("\x1a")
    for number, line in enumerate(text.split("\n"), start=1):
        if line := line.strip():
            yield number, line
