"""Read a CMU Sphinx binary trigram (.lm.bin), such as the pocketsphinx package's general English model.

The file is a bit-packed trie, reversed: a word leads to the words that came before it.
"""

import math
from collections.abc import Container
from pathlib import Path

import numpy as np

from speakertree.decode.arpa import from_spellings
from speakertree.decode.ngram import Grams, Ngram
from speakertree.errors import UserError

_MAGIC = b"Trie Language Model\x03"  # the last byte is the order
_TO_COST = -math.log(1.0001)  # Sphinx keeps logarithms to this base
_CODE_BITS = 16  # above the unigrams, probabilities and back-off weights are indices into codebooks
_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("first_bigram", "<u4")])


def read_sphinx(path: Path | str, vocabulary: Container[str] | None = None) -> Ngram:
    """The model in the file, without the n-grams of words outside `vocabulary`."""
    path = Path(path)
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). Check the language model's path.") from None
    if not raw.startswith(_MAGIC):
        raise UserError(f"{path} is not a Sphinx binary trigram. Convert it to ARPA text with sphinx_lm_convert.")
    try:
        spellings, orders = _read_trie(_Cursor(raw, len(_MAGIC)))
    except ValueError:
        raise UserError(f"{path} is damaged or cut off. Copy or download it again.") from None
    return from_spellings(path, spellings, orders, vocabulary)


class _Cursor:
    """Reads consecutive arrays from bytes, and raises ValueError past their end."""

    def __init__(self, raw: bytes, position: int) -> None:
        self.raw, self.position = raw, position

    def array(self, dtype: np.dtype | str, count: int) -> np.ndarray:
        values = np.frombuffer(self.raw, dtype, count, self.position)
        self.position += values.nbytes
        return values

    def records(self, count: int, widths: list[int]) -> list[np.ndarray]:
        """The fields, of these widths in bits, of `count` little-endian records and of the sentinel after them."""
        packed = self.array("u1", ((count + 1) * sum(widths) + 7) // 8 + 8)
        word_at_byte = np.ndarray(len(packed) - 7, "<i8", packed, strides=(1,))
        bit, fields = np.arange(count + 1) * sum(widths), []
        for width in widths:
            fields.append(((word_at_byte[bit >> 3] >> (bit & 7)) & ((1 << width) - 1)).astype(np.int32))
            bit += width
        return fields


def _read_trie(cursor: _Cursor) -> tuple[list[str], list[Grams]]:
    n_words, n_bigrams, n_trigrams, _quantiser = cursor.array("<u4", 4).tolist()
    bigram_costs, bigram_backoffs, trigram_costs = _TO_COST * cursor.array("<f4", 3 << _CODE_BITS).reshape(3, -1)
    unigrams = cursor.array(_UNIGRAM, n_words + 1)
    word_bits = n_words.bit_length()
    previous, backoff_code, bigram_code, first_trigram = cursor.records(
        n_bigrams, [word_bits, _CODE_BITS, _CODE_BITS, n_trigrams.bit_length()]
    )
    earliest, trigram_code = cursor.records(n_trigrams, [word_bits, _CODE_BITS])
    spellings = cursor.array("u1", int(cursor.array("<u4", 1)[0])).tobytes().decode().split("\0")[:n_words]

    # The header may count a few n-grams more than the trie holds, so the child pointers give the sizes.
    first_bigram: np.ndarray = unigrams["first_bigram"].astype(np.int64)
    last = np.repeat(np.arange(n_words, dtype=np.int32), np.diff(first_bigram))
    bigrams = np.c_[previous[: len(last)], last]
    tails = np.repeat(bigrams, np.diff(first_trigram[: len(last) + 1]), axis=0)
    trigrams = np.c_[earliest[: len(tails)], tails]
    return spellings, [
        Grams(np.arange(n_words)[:, None], *(_TO_COST * unigrams[name][:-1] for name in ("probability", "backoff"))),
        Grams(bigrams, bigram_costs[bigram_code[: len(bigrams)]], bigram_backoffs[backoff_code[: len(bigrams)]]),
        Grams(trigrams, trigram_costs[trigram_code[: len(trigrams)]], np.zeros(len(trigrams))),
    ]
