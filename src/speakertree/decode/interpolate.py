"""Mix a corpus's own n-gram model with a general one, into a single back-off model."""

from collections.abc import Sequence

import numpy as np

from speakertree.decode.ngram import ROOT, Grams, Ngram, build_ngram, pair_keys, score_tokens, split_keys

MIN_WEIGHT = 0.01  # neither model is switched off, since each may have words that the other lacks
MIN_SPARE_MASS = 1e-6  # below this, what explicit n-grams leave for backing off is rounding error
_MIN_PROBABILITY = 1e-99  # keeps every cost finite
_MAX_EM_ITERATIONS = 200


def interpolate(own: Ngram, general: Ngram, weight: float) -> Ngram:
    """`weight` times `own` plus the rest of `general`, over the words of both.

    The mixture is exact for every n-gram of either model. Others back off, with weights that make each history's
    probabilities sum to 1. Mass that the models spend on <unk> or on dropped words is shared among the unigrams.
    A back-off weight that was folded into an arc counts as part of that arc's probability.
    """
    if not 0 <= weight <= 1 or min(own.order, general.order) < 1:
        raise ValueError("interpolation needs two n-gram models, not grammars, and a weight from 0 to 1")
    words = sorted({*own.words, *general.words})
    parts = [_Part(own, words, weight), _Part(general, words, 1 - weight)]
    lm = build_ngram(words, [_mix(parts, length, len(words)) for length in range(max(own.order, general.order))])
    _set_backoff_costs(lm)
    return lm


def best_weight(own: Ngram, general: Ngram, sentences: Sequence[str]) -> float:
    """The weight of `own` that makes held-out sentences likeliest, found by EM."""
    spoken = [sentence.split() for sentence in sentences]
    probabilities = np.exp([-score_tokens(lm, spoken).costs for lm in (own, general)])
    by_own, by_general = probabilities[:, probabilities.any(axis=0)]
    weight = 0.5
    for _ in range(_MAX_EM_ITERATIONS if len(by_own) else 0):
        previous, weight = weight, float(np.mean(weight * by_own / (weight * by_own + (1 - weight) * by_general)))
        if abs(weight - previous) < 1e-6:
            break
    return min(max(weight, MIN_WEIGHT), 1 - MIN_WEIGHT)


class _Part:
    """One model of the mixture, addressed by the mixture's tokens."""

    def __init__(self, lm: Ngram, words: list[str], weight: float) -> None:
        self.lm, self.weight, self.begin = lm, weight, len(words)
        self.local_word = np.r_[lm.word_ids(words), -1]  # <s> is no word
        shared = {word: index for index, word in enumerate(words)}
        self.token = np.array([*(shared[word] for word in lm.words), self.begin], np.int32)  # index -1 is <s>
        self.levels = lm.histories()

    def histories(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """The states whose history has this length, and its tokens."""
        if length >= len(self.levels):
            return np.zeros(0, np.int32), np.zeros((0, length), np.int32)
        states, spelled = self.levels[length]
        return states, self.token[spelled]

    def states_after(self, histories: np.ndarray) -> np.ndarray:
        states = np.full(len(histories), ROOT)
        for tokens in histories.T:
            states = np.where(tokens == self.begin, self.lm.start, self.lm.step(states, self.local_word[tokens])[1])
        return states

    def explicit(self, length: int, rows: np.ndarray) -> np.ndarray:
        """(row, token) keys of the arcs that leave the histories of this length, given the row of each history."""
        row_of_state = np.full(len(self.lm.final_cost), -1, np.int32)
        row_of_state[self.histories(length)[0]] = rows
        arc_rows = row_of_state[self.lm.arc_state]
        return pair_keys(arc_rows[arc_rows >= 0], self.token[self.lm.arc_word[arc_rows >= 0]])


def _mix(parts: list[_Part], length: int, n_words: int) -> Grams:
    """The n-grams of either model that have a history of this length, and </s> after each such history."""
    spelled = [part.histories(length)[1] for part in parts]
    histories, rows = np.unique(np.concatenate(spelled), axis=0, return_inverse=True)
    rows_by_part = np.split(rows, [len(spelled[0])])
    keys = np.sort(np.concatenate([part.explicit(length, own) for part, own in zip(parts, rows_by_part, strict=True)]))
    row, word = split_keys(keys[np.diff(keys, prepend=-1) > 0])

    probability = np.zeros(len(row) + len(histories))
    for part in parts:
        states = part.states_after(histories)
        costs, _ = part.lm.step(states[row], part.local_word[word])
        probability += part.weight * np.exp(-np.r_[costs, part.lm.final_cost[states]])
    row, word = np.r_[row, : len(histories)], np.r_[word, np.full(len(histories), n_words + 1, np.int32)]
    mass = np.bincount(row, probability)
    # A history may spend less than 1 and back off for the rest, unless it has no word left to back off for.
    complete = np.bincount(row) == n_words + 1
    probability /= np.where(complete, mass, np.maximum(mass / (1 - MIN_SPARE_MASS), 1))[row]
    return Grams(np.c_[histories[row], word], -np.log(probability.clip(min=_MIN_PROBABILITY)), np.zeros(len(row)))


def _set_backoff_costs(lm: Ngram) -> None:
    """Give the words without an arc the mass that the arcs and </s> leave, shortest histories first."""
    n_states = len(lm.final_cost)
    spare = (
        1 - np.exp(-lm.final_cost, dtype=float) - np.bincount(lm.arc_state, np.exp(-lm.arc_cost, dtype=float), n_states)
    )
    for states, _ in lm.histories()[1:]:
        arcs = np.flatnonzero(np.isin(lm.arc_state, states, kind="table"))
        costs, _ = lm.step(lm.backoff_state[lm.arc_state[arcs]], lm.arc_word[arcs])
        covered = np.bincount(lm.arc_state[arcs], np.exp(-costs), n_states)[states]
        spare_below = 1 - covered - np.exp(-lm.final_cost[lm.backoff_state[states]], dtype=float)
        lm.backoff_cost[states] = np.log(spare_below.clip(min=MIN_SPARE_MASS) / spare[states].clip(min=MIN_SPARE_MASS))
