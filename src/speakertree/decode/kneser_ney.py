"""Estimate an n-gram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from speakertree.decode.ngram import Grams, Ngram, build_ngram, pair_keys

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # for counts of 1, 2 and more, where the text is too small to estimate them


class _Counts(NamedTuple):
    """The distinct n-grams of one order. `prefix` and `suffix` index those of the order below."""

    tokens: np.ndarray  # int[count, n]
    occurrences: np.ndarray
    prefix: np.ndarray
    suffix: np.ndarray


def kneser_ney(sentences: Sequence[str], vocabulary: Iterable[str] = (), order: int = 3) -> Ngram:
    """A model of normalised sentences. Words that are only in `vocabulary` get the uniform floor."""
    if order < 1:
        raise ValueError(f"the order must be at least 1, not {order}")
    spoken = [words for sentence in sentences if (words := sentence.split())]
    words = sorted(set(vocabulary).union(*spoken))
    begin, end = len(words), len(words) + 1
    ids = {word: index for index, word in enumerate(words)}
    text = np.array([token for sentence in spoken for token in (begin, *map(ids.get, sentence), end)], np.int32)
    levels = _count(text, begin, order)

    orders: list[Grams] = []
    probability = np.array([1 / (len(words) + 1)])  # below the unigrams: uniform over the words and </s>
    for n, level in enumerate(levels, 1):
        counts = level.occurrences
        if n < order:  # count distinct predecessors instead, except after <s>, which has none
            predecessors = np.bincount(levels[n].suffix, minlength=len(counts))
            counts = np.where(level.tokens[:, 0] == begin, counts, predecessors)
        counts = np.where(level.tokens[:, -1] == begin, 0, counts)  # <s> is never predicted
        discount = _discounts(counts)[counts.clip(max=3)]
        total = np.bincount(level.prefix, counts, len(probability))
        spare = np.where(total > 0, np.bincount(level.prefix, discount, len(total)) / total.clip(min=1), 1)
        own_share = (counts - discount) / total[level.prefix].clip(min=1)
        probability = own_share + spare[level.prefix] * probability[level.suffix]
        if orders:
            orders[-1] = orders[-1]._replace(backoff=-np.log(spare))
        orders.append(Grams(level.tokens, -np.log(probability), np.zeros(len(counts))))
    return build_ngram(words, orders)


def _count(text: np.ndarray, begin: int, order: int) -> list[_Counts]:
    """Count the n-grams of a run of sentences, each of which starts with the token `begin`."""
    tokens = np.arange(begin + 2)
    levels = [_Counts(tokens[:, None], np.bincount(text, minlength=len(tokens)), tokens * 0, tokens * 0)]
    ending_at = text  # the n-gram that ends at each position; -1 where it would span two sentences
    for _ in range(1, order):
        at = 1 + np.flatnonzero((ending_at[:-1] >= 0) & (text[1:] != begin))
        keys = pair_keys(ending_at[at - 1], text[at])
        _, first, inverse, occurrences = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        prefix, suffix = ending_at[at[first] - 1], ending_at[at[first]]
        levels.append(_Counts(np.c_[levels[-1].tokens[prefix], text[at[first]]], occurrences, prefix, suffix))
        ending_at = np.full(len(text), -1)
        ending_at[at] = inverse
    return levels


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from a count of 0, 1, 2, and 3 or more: Chen and Goodman's estimate from counts of counts."""
    n = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if n.all():
        k = np.arange(1, 4)
        discounts = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (discounts > 0).all():
            return np.r_[0, discounts]
    return np.r_[0, FALLBACK_DISCOUNTS]
