"""A language model as a back-off automaton. Every cost is -ln p."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

ROOT = 0  # the state of the empty history
SEEN_SHARE = 0.9  # of a text's n-grams that are explicit in a model estimated from it, allowing for light pruning


@dataclass(frozen=True, eq=False)
class Ngram:
    """S states and A arcs. A state backs off only for a word that it has no arc for."""

    words: list[str]  # normalised; no <s>, </s> or <unk>
    offsets: np.ndarray  # int32[S + 1]: state s owns arcs offsets[s]:offsets[s + 1], sorted by word
    arc_word: np.ndarray  # int32[A]
    arc_cost: np.ndarray  # float32[A], with the back-off weights of stateless histories folded in
    arc_next: np.ndarray  # int32[A]: the longest history that has a state
    backoff_state: np.ndarray  # int32[S]: an earlier state, or -1 for none
    backoff_cost: np.ndarray  # float32[S]; may be negative
    final_cost: np.ndarray  # float32[S]: the cost of </s>, back-off resolved; inf where a sentence may not end
    start: int
    order: int  # 0 for a grammar

    @cached_property
    def arc_state(self) -> np.ndarray:
        """int32[A]: the state that each arc leaves."""
        return np.repeat(np.arange(len(self.final_cost), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def _arc_keys(self) -> np.ndarray:
        return pair_keys(self.arc_state, self.arc_word)

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def word_ids(self, words: Iterable[str]) -> np.ndarray:
        """Each word's index, or -1 for a word that the model lacks."""
        return np.array([self._word_ids.get(word, -1) for word in words], np.int32)

    def step(self, states: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cost of each word in its state, and the next state. An impossible word costs inf and leads to ROOT."""
        arcs, costs = _find_arcs(self._arc_keys, self.backoff_state, self.backoff_cost, states, words)
        found = arcs >= 0
        following = np.full(len(arcs), ROOT, np.int32)
        following[found] = self.arc_next[arcs[found]]
        costs[found] += self.arc_cost[arcs[found]]
        return costs, following

    def sentence_cost(self, words: Sequence[str]) -> float:
        """The cost of the words and of ending after them; inf if the model cannot produce them."""
        return float(score_tokens(self, [words]).costs.sum())

    def histories(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For k = 0, 1, ...: the states whose history has k words, and those words, int32[n, k], with -1 for <s>."""
        # A state's history is the shortest path to it, so search breadth first.
        states, spelled = np.array([ROOT], np.int32), np.zeros((1, 0), np.int32)
        row = np.full(len(self.final_cost), -1)
        levels: list[tuple[np.ndarray, np.ndarray]] = []
        while len(states):
            levels.append((states, spelled))
            row[states] = np.arange(len(states))
            arcs = np.flatnonzero((row >= 0)[self.arc_state] & (row < 0)[self.arc_next])
            states, spelled = self.arc_next[arcs], np.c_[spelled[row[self.arc_state[arcs]]], self.arc_word[arcs]]
            if row[self.start] < 0:
                states, spelled = np.r_[states, self.start], np.r_[spelled, [[-1]]]
        return levels


class Grams(NamedTuple):
    """The n-grams of one order. After V real words, token V is <s> and token V + 1 is </s>."""

    tokens: np.ndarray  # int[count, n]; a row with a negative token is left out
    cost: np.ndarray  # float[count]
    backoff: np.ndarray  # float[count]: the cost of backing off from this n-gram as a history


class Scores(NamedTuple):
    """One entry for each word of some sentences, and one for each sentence's end."""

    costs: np.ndarray
    states: np.ndarray  # the state before the token
    tokens: np.ndarray  # the word's index; -1 for an unknown word; len(lm.words) + 1 for </s>
    positions: np.ndarray  # how many words of its sentence come before the token


def pair_keys(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """One int64 for each pair of indices, which sorts as the pairs do."""
    return (high.astype(np.int64) << 32) + low


def split_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _find_arcs(
    keys: np.ndarray, backoff_state: np.ndarray, backoff_cost: np.ndarray, states: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's index in the sorted (state, word) keys and the back-off cost paid on the way, or -1 and inf."""
    arcs, paid = np.full(len(states), -1), np.zeros(len(states))
    waiting = np.flatnonzero((states >= 0) & (words >= 0) & (len(keys) > 0))
    states = states[waiting]
    while len(waiting):
        wanted = pair_keys(states, words[waiting])
        nearest = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        found = keys[nearest] == wanted
        arcs[waiting[found]] = nearest[found]
        retry = ~found & (backoff_state[states] >= 0)
        waiting, states = waiting[retry], states[retry]
        paid[waiting] += backoff_cost[states]
        states = backoff_state[states]
    paid[arcs < 0] = np.inf
    return arcs, paid


class _Trie(NamedTuple):
    """A node for the empty history, for each n-gram and for each prefix of one, shortest first."""

    keys: np.ndarray  # (parent node, last token), sorted
    cost: np.ndarray  # nan for a prefix that is not itself listed
    backoff: np.ndarray
    levels: list[slice]  # the nodes of each order


def _build_trie(orders: Sequence[Grams]) -> _Trie:
    keys, costs, backoffs = [np.array([-1 << 32])], [np.zeros(1)], [np.zeros(1)]
    nodes = [np.full(len(grams.cost), ROOT) for grams in orders]  # where each n-gram's path has got to
    levels, size = [], 1
    for k, grams in enumerate(orders):
        prefixes = [pair_keys(nodes[n], orders[n].tokens[:, k]) for n in range(k, len(orders))]
        level = np.sort(np.concatenate(prefixes))
        level = level[np.diff(level, prepend=-1) > 0]
        nodes[k:] = [size + np.searchsorted(level, prefix) for prefix in prefixes]
        keys.append(level)
        costs.append(np.full(len(level), np.nan))
        backoffs.append(np.zeros(len(level)))
        costs[-1][nodes[k] - size] = grams.cost
        if k < len(orders) - 1:  # the longest n-grams are never histories
            backoffs[-1][nodes[k] - size] = grams.backoff
        levels.append(slice(size, size + len(level)))
        size += len(level)
    return _Trie(np.concatenate(keys), np.concatenate(costs), np.concatenate(backoffs), levels)


def _reachable(grams: Grams, n_words: int) -> Grams:
    tokens = grams.tokens
    keep = (tokens >= 0).all(1) & (tokens[:, 1:] != n_words).all(1) & (tokens[:, :-1] != n_words + 1).all(1)
    return Grams(*(column[keep] for column in grams))


def build_ngram(words: list[str], orders: Sequence[Grams]) -> Ngram:
    """The automaton of the unigrams, bigrams and so on of a back-off model."""
    begin, end = len(words), len(words) + 1
    keys, cost, backoff, levels = _build_trie([_reachable(grams, len(words)) for grams in orders])
    parent, token = split_keys(keys)
    is_state = np.zeros(len(keys), bool)
    is_state[ROOT] = is_state[parent[1:]] = True
    if len(orders) > 1:
        is_state[token == begin] = True  # no arc enters <s>, so its back-off weight has nowhere to fold

    suffix = np.full(len(keys), -1, np.int32)  # the longest proper suffix that is a node
    state = np.cumsum(is_state, dtype=np.int32) - 1  # the state of the longest suffix that has one
    folded = np.zeros(len(keys))  # the back-off weights on the way to that state
    for level in levels:
        shorter, paid = _find_arcs(keys, suffix, backoff, suffix[parent[level]], token[level])
        suffix[level] = shorter = shorter.clip(min=ROOT)
        # An unlisted prefix needs an arc to reach its state, at the cost that backing off would have given.
        cost[level] = np.where(np.isnan(cost[level]), backoff[parent[level]] + paid + cost[shorter], cost[level])
        state[level] = np.where(is_state[level], state[level], state[shorter])
        folded[level] = np.where(is_state[level], 0, backoff[level] + folded[shorter])

    states, arcs = np.flatnonzero(is_state), np.flatnonzero((parent >= 0) & (token < begin))
    ends, paid = _find_arcs(keys, suffix, backoff, states, np.full(len(states), end))
    return Ngram(
        words=words,
        offsets=np.searchsorted(state[parent[arcs]], np.arange(len(states) + 1)).astype(np.int32),
        arc_word=token[arcs],
        arc_cost=(cost[arcs] + folded[arcs]).astype(np.float32),
        arc_next=state[arcs],
        backoff_state=np.r_[-1, state[suffix[states[1:]]]].astype(np.int32),
        backoff_cost=np.r_[0, backoff[states[1:]] + folded[suffix[states[1:]]]].astype(np.float32),
        final_cost=(paid + cost[ends]).astype(np.float32),
        start=int(state[token == begin].max(initial=ROOT)),
        order=len(orders),
    )


def one_of(phrases: Sequence[str]) -> Ngram:
    """A grammar of exactly one of the phrases, all equally likely: a prefix tree without back-off."""
    unique = {tuple(phrase.split()) for phrase in phrases}
    words = sorted({word for phrase in unique for word in phrase})
    below: dict[tuple[str, ...], int] = {(): 0}  # how many phrases begin with each prefix
    for phrase in unique:
        for length in range(len(phrase) + 1):
            below[phrase[:length]] = below.get(phrase[:length], 0) + 1
    prefixes = sorted(below, key=lambda prefix: (len(prefix), prefix))  # so arc a enters state a + 1
    state = {prefix: index for index, prefix in enumerate(prefixes)}
    word_id = {word: index for index, word in enumerate(words)}
    sources = np.array([state[prefix[:-1]] for prefix in prefixes[1:]], np.int32)
    counts = np.array([below[prefix] for prefix in prefixes])
    return Ngram(
        words=words,
        offsets=np.searchsorted(sources, np.arange(len(prefixes) + 1)).astype(np.int32),
        arc_word=np.array([word_id[prefix[-1]] for prefix in prefixes[1:]], np.int32),
        arc_cost=np.log(counts[sources] / counts[1:]).astype(np.float32),
        arc_next=np.arange(1, len(prefixes), dtype=np.int32),
        backoff_state=np.full(len(prefixes), -1, np.int32),
        backoff_cost=np.zeros(len(prefixes), np.float32),
        final_cost=np.array([np.log(below[p]) if p in unique else np.inf for p in prefixes], np.float32),
        start=ROOT,
        order=0,
    )


def score_tokens(lm: Ngram, sentences: Sequence[Sequence[str]]) -> Scores:
    """Walk all the sentences, each a sequence of words, through the model together."""
    lengths = np.array([len(sentence) for sentence in sentences], int)
    ends = np.cumsum(lengths + 1) - 1
    firsts = ends - lengths
    tokens = lm.word_ids(word for sentence in sentences for word in (*sentence, ""))
    tokens[ends] = len(lm.words) + 1
    costs, states = np.zeros(len(tokens)), np.full(len(tokens), lm.start, np.int32)
    for position in range(lengths.max(initial=0)):
        at = firsts[lengths > position] + position
        costs[at], states[at + 1] = lm.step(states[at], tokens[at])
    costs[ends] = lm.final_cost[states[ends]]
    return Scores(costs, states, tokens, np.arange(len(tokens)) - np.repeat(firsts, lengths + 1))


def evaluate(lm: Ngram, sentences: Sequence[str]) -> tuple[float, float]:
    """Perplexity, and the percentage of running words that the model lacks.

    As in SRILM, the perplexity counts sentence ends and skips impossible tokens. It is nan if that leaves none.
    """
    scores = score_tokens(lm, [sentence.split() for sentence in sentences])
    possible = scores.costs[np.isfinite(scores.costs)]
    perplexity = float(np.exp(possible.mean())) if len(possible) else np.nan
    return perplexity, 100 * int((scores.tokens < 0).sum()) / max(len(scores.tokens) - len(sentences), 1)


def has_seen(lm: Ngram, sentences: Sequence[str]) -> bool:
    """Whether the model seems to be estimated from the sentences: nearly all their longest n-grams are explicit."""
    spoken = [words for sentence in sentences if (words := sentence.split())]
    if lm.order < 2 or not spoken:
        return False
    costs, states, tokens, positions = score_tokens(lm, spoken)
    length = np.zeros(len(lm.final_cost), int)
    for k, (level, _) in enumerate(lm.histories()):
        length[level] = k
    arcs, _ = _find_arcs(lm._arc_keys, np.full_like(lm.backoff_state, -1), lm.backoff_cost, states, tokens)
    # Final costs are stored resolved, so an explicit </s> shows only as a cost that backing off would not give.
    backed_off = lm.backoff_cost[states] + lm.final_cost[lm.backoff_state[states]]
    explicit = np.where(tokens > len(lm.words), ~np.isclose(costs, backed_off, atol=1e-4), arcs >= 0)
    return bool(np.mean(explicit & (length[states] == np.minimum(positions + 1, lm.order - 1))) >= SEEN_SHARE)
