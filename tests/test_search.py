"""The beam search against enumeration of every sentence, pronunciation and pause."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from planted import random_mixtures
from speakertree.decode.kneser_ney import kneser_ney
from speakertree.decode.language import Language
from speakertree.decode.ngram import one_of
from speakertree.hmm import alignment, search
from speakertree.hmm.clustering import grow_tying
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.search import Search, Weighting
from speakertree.hmm.tying import BEGINS_WORD, ENDS_WORD, SILENCE

# With a prefix, a homophone, and a variant that is less likely.
LEXICON = {
    "a": [(("p",), 1.0)],
    "ab": [(("p", "q"), 1.0), (("r", "q"), 0.5)],
    "ap": [(("p", "q"), 1.0)],
    "c": [(("r",), 1.0)],
    "long": [(("q", "r", "p"), 1.0)],
}
PRONOUNCER = Pronouncer.from_lexicon(LEXICON)
UNITS = len(PRONOUNCER.units)


def random_model(rng):
    """Triphones tied on random statistics, so that every kind of question is asked."""
    rows = np.array(list(product(range(3 * UNITS), range(UNITS), range(UNITS), range(4))))
    sums = 30 * rng.standard_normal((len(rows), 1))
    stats = np.hstack([np.full_like(sums, 10), sums, 10 + sums**2 / 10])
    tying = grow_tying(rows[:, 0], rows[:, 1:], stats, UNITS, 70, 1, np.array([1e-3]))
    assert set(tying.forest.topic) == {-1, 0, 1, 2}
    mixtures = random_mixtures(rng, rng.integers(1, 6, 70), 2)
    return AcousticModel(np.zeros(0), np.zeros(0), tying, rng.uniform(0.2, 0.8, 70), mixtures)


def ways(room, words=None):
    """Every sequence of (word or None, units, cost) that has at most `room` units and, if given, these words."""
    if not words:
        yield []
    choices = [(word, *way) for word in (LEXICON if words is None else words[:1]) for way in PRONOUNCER.pronounce(word)]
    for choice in [(None, [SILENCE], 0.0), *choices]:
        if len(choice[1]) <= room:
            rest = words[1:] if words and choice[0] else words
            yield from ([choice, *more] for more in ways(room - len(choice[1]), rest))


def exhaustive(model, frames, weighting, sentence_cost, words=None):
    """The cost, the words and the states of the best way of all."""
    gaussians = model.mixtures
    each = np.log(gaussians.weights) + norm.logpdf(frames[:, None], gaussians.means, gaussians.variances**0.5).sum(
        axis=2
    )
    scores = np.stack([logsumexp(each[:, gaussians.owners == s], axis=1) for s in range(len(gaussians))], axis=1)
    best = (np.inf, None, None)
    for way in filter(None, ways(len(frames) // 3, words)):
        said = [word for word, _, _ in way if word]
        units = [SILENCE, *(unit for _, own, _ in way for unit in own), SILENCE]
        positions = [
            BEGINS_WORD * (n == 0) + ENDS_WORD * (n == len(own) - 1) for _, own, _ in way for n in range(len(own))
        ]
        contexts = np.repeat(np.transpose([units[:-2], units[2:], positions]), 3, axis=0)
        chain = model.tying.mixtures_of(np.array([3 * unit + s for unit in units[1:-1] for s in range(3)]), contexts)
        stay, leave = np.log(model.stay[chain]), np.log(1 - model.stay[chain])
        likelihood = np.r_[scores[0, chain[0]], np.full(len(chain) - 1, -np.inf)]
        for row in scores[1:]:
            likelihood = np.maximum(likelihood + stay, np.r_[-np.inf, (likelihood + leave)[:-1]]) + row[chain]
        cost = sentence_cost(said) + sum(cost for _, _, cost in way) - likelihood[-1] / weighting.lm_weight
        cost += weighting.word_cost * len(said) + weighting.silence_cost * (len(way) - len(said))
        best = min(best, (cost, said, chain), key=lambda found: found[0])
    return best


def run(model, lm, utterances, weighting, capacity=1 << 18):
    language, frames = Language.of(lm, PRONOUNCER), np.concatenate(utterances)
    ends = np.cumsum([len(own) for own in utterances])
    bounds, starts = np.c_[np.r_[0, ends[:-1]], ends], np.full(len(ends), language.start)
    searcher = Search(language.network, model.tying, model.stay, weighting, capacity)
    paths = searcher.run(model.mixtures, frames, bounds, starts, 1e4, 1 << 30)
    return [
        (p.cost, [lm.words[language.network.word[n]] for n in p.events["label"] if n >= 0]) for p in paths
    ], searcher


def random_lm(rng, order):
    sentences = [" ".join(rng.choice(list(LEXICON)[:4], rng.integers(1, 5))) for _ in range(9)]
    return kneser_ney(sentences, LEXICON, order) if order else one_of([*sentences, "long"])


@pytest.mark.parametrize("seed", range(10))
def test_recognition_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    model, lm = random_model(rng), random_lm(rng, order=seed % 5)
    weighting = Weighting(rng.uniform(0.5, 3), rng.uniform(-2, 0.5), rng.uniform(0, 2))
    utterances = [2 * rng.standard_normal((length, 2)).astype(np.float32) for length in (17, 11)]
    for frames, (cost, words) in zip(utterances, run(model, lm, utterances, weighting)[0], strict=True):
        best, said, _ = exhaustive(model, frames, weighting, lm.sentence_cost)
        assert cost == pytest.approx(best, abs=2e-3)
        assert [word.replace("ap", "ab") for word in words] == [word.replace("ap", "ab") for word in said]


@pytest.mark.parametrize("seed", range(5))
def test_alignment_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    model, frames = random_model(rng), 2 * rng.standard_normal((25, 2)).astype(np.float32)
    found = alignment.Aligner(PRONOUNCER, ["long", "ab c"]).align(model, frames, np.array([0, 5, 25]))
    cost, _, chain = exhaustive(model, frames[5:], alignment.WEIGHTING, lambda _: 0, ["ab", "c"])
    assert found.aligned.tolist() == [False, True]  # five frames can't hold nine states
    assert found.cost[1] == pytest.approx(cost, abs=2e-3)
    assert found.visits(model.tying).tolist() == chain.tolist()
    assert (found.states(model.tying) >= 0).tolist() == [False] * 5 + [True] * 20
    assert found.ends_word.sum() == 2


def test_running_out_of_graph_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    model, lm = random_model(rng), kneser_ney([" ".join(rng.choice(list(LEXICON), 9)) for _ in range(300)], order=5)
    utterances = [2 * rng.standard_normal((length, 2)).astype(np.float32) for length in (60, 900, 40)]
    roomy, _ = run(model, lm, utterances, Weighting(5))
    monkeypatch.setattr(search, "LARGE_CAPACITY", 1)
    cramped, searcher = run(model, lm, utterances, Weighting(5), capacity=1)
    assert cramped == roomy
    assert len(searcher.graph.nodes) > 2048
    assert len(searcher.links) > 1 << 18


def test_tying_finds_a_planted_context_and_serves_unseen_ones():
    rng = np.random.default_rng(0)
    rows = np.array([row for row in product(range(24), range(2, 8), range(2, 8), [0]) if row[:2] != (6, 7)])
    sounds_high = rows[:, 0] // 3 >= 5  # units 5 to 7 sound alike, and colour the first state of unit 2
    means = 5.0 * sounds_high + 3 * ((rows[:, 0] == 6) & (rows[:, 1] >= 5)) + 0.01 * rng.standard_normal(len(rows))
    stats = 50 * np.c_[np.ones(len(rows)), means, 1 + means**2]
    tying = grow_tying(rows[:, 0], rows[:, 1:], stats, 8, 25, 10, np.array([1e-3]))
    low, high = tying.mixtures_of(np.full(6, 6), np.array([[left, 2, 0] for left in range(2, 8)])).reshape(2, 3)
    assert len(set(low)) == len(set(high)) == 1
    assert low[0] != high[0]
