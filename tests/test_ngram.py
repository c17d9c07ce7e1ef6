"""N-gram models, against slow dictionary implementations of the textbook definitions."""

import gzip
import math
import random
import struct
from collections import Counter
from itertools import product

import numpy as np
import pytest

from speakertree import store
from speakertree.decode.arpa import MAX_NGRAMS, arpa_vocabulary, read_arpa
from speakertree.decode.interpolate import MIN_WEIGHT, best_weight, interpolate
from speakertree.decode.kneser_ney import kneser_ney
from speakertree.decode.ngram import Grams, Ngram, build_ngram, evaluate, has_seen, one_of
from speakertree.decode.sphinx_lm import read_sphinx
from speakertree.errors import UserError

LN10 = math.log(10)
SMALL = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.25\tyes\t-0.125
-0.75\tno\t-2

\\2-grams:
-0.1\t<s> yes
-0.2\tyes no

\\end\\
"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "model.arpa"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def arpa_text(grams, order):
    """`grams` maps each n-gram to its log10 probability and back-off weight."""
    orders = {n: [gram for gram in grams if len(gram) == n] for n in range(1, order + 1)}
    lines = ["\\data\\", *(f"ngram {n}={len(listed)}" for n, listed in orders.items())]
    for n, listed in orders.items():
        lines += [f"\\{n}-grams:", *(f"{grams[g][0]} {' '.join(g)} {grams[g][1] or ''}" for g in listed)]
    return "\n".join([*lines, "\\end\\"])


def slow_cost(grams, order, words):
    def log10(history, word):
        if (*history, word) in grams:
            return grams[*history, word][0]
        return grams.get(history, (0, 0))[1] + log10(history[1:], word)

    tokens = ("<s>", *words, "</s>")
    return -LN10 * sum(log10(tokens[max(0, i - order + 1) : i], tokens[i]) for i in range(1, len(tokens)))


def random_grams(rng, words, order):
    """Unnormalised, and with many n-grams whose prefix or suffix is missing."""
    grams = [(word,) for word in (*words, "<s>", "</s>")]
    for n in range(2, order + 1):
        possible = list(product([*words, "<s>"], *[words] * (n - 2), [*words, "</s>"]))
        grams += rng.sample(possible, rng.randrange(len(possible) // 3))
    return {gram: (-3 * rng.random(), rng.choice([0, rng.uniform(-1, 0.5)])) for gram in grams}


def random_text(seed, words, count):
    rng = random.Random(seed)
    zipf = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(rng.choices(words, zipf, k=rng.randint(1, 6))) for _ in range(count)]


def walk(lm, state, word):
    """One step through the arrays, as a decoder takes it."""
    cost = 0.0
    while state >= 0:
        for arc in range(lm.offsets[state], lm.offsets[state + 1]):
            if lm.words[lm.arc_word[arc]] == word:
                return cost + lm.arc_cost[arc], lm.arc_next[arc]
        cost, state = cost + lm.backoff_cost[state], lm.backoff_state[state]
    return math.inf, 0


def probability(lm, gram):
    """Of the last token after the others."""
    state = 0
    for word in gram[:-1]:
        state = lm.start if word == "<s>" else walk(lm, state, word)[1]
    return math.exp(-(lm.final_cost[state] if gram[-1] == "</s>" else walk(lm, state, gram[-1])[0]))


def assert_sums_to_one(lm):
    for state, final in enumerate(lm.final_cost):
        costs = [final, *(walk(lm, state, word)[0] for word in lm.words)]
        assert np.exp(-np.array(costs, float)).sum() == pytest.approx(1, abs=1e-4)


def assert_same(one, other):
    assert one.words == other.words
    for name in vars(one).keys() & Ngram.__annotations__.keys() - {"words"}:
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), atol=1e-5, err_msg=name)


def word_loop(words):
    """Each word, and ending, is always equally likely."""
    unique = sorted(set(words))
    tokens = np.r_[: len(unique), len(unique) + 1]
    costs = np.full(len(tokens), np.log(len(tokens)))
    return build_ngram(unique, [Grams(tokens[:, None], costs, np.zeros(len(tokens)))])


def test_a_history_without_arcs_folds_into_the_arcs_that_enter_it(saved):
    lm = read_arpa(saved(SMALL))
    assert (lm.words, lm.order, lm.start) == (["no", "yes"], 2, 2)
    assert lm.offsets.tolist() == [0, 2, 3, 4]  # the empty history, "yes" and <s>; "no" has no state
    assert lm.arc_word.tolist() == [0, 1, 0, 1]
    assert lm.arc_next.tolist() == [0, 1, 0, 1]
    assert lm.backoff_state.tolist() == [-1, 0, 0]
    assert lm.arc_cost / LN10 == pytest.approx([2.75, 0.25, 2.2, 0.1])
    assert lm.final_cost / LN10 == pytest.approx([1, 1.125, 1.5])
    assert lm.sentence_cost(["yes", "no"]) == pytest.approx(3.3 * LN10)
    assert lm.sentence_cost(["maybe"]) == math.inf


@pytest.mark.parametrize("seed", range(30))
def test_random_models_cost_what_the_backoff_recursion_gives(saved, seed):
    rng, order = random.Random(seed), 1 + seed % 5
    grams, kept = random_grams(rng, "abcd", order), "abcd" if seed % 2 else "acd"
    lm = read_arpa(saved(arpa_text(grams, order)), set(kept))
    assert lm.words == list(kept)
    assert (lm.backoff_state < np.arange(len(lm.backoff_state))).all()
    for _ in range(30):
        words = rng.choices(kept, k=rng.randrange(9))
        assert lm.sentence_cost(words) == pytest.approx(slow_cost(grams, order, words), abs=1e-4)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(SMALL.encode(), mtime=0),
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        "The format:\n\\data\\\nngram 1=nr\n\\1-grams:\np_1 wd_1 bo_wt_1\n\\end\\\n\n" + SMALL + "Made in 1998\n",
        SMALL.replace("\t", "   ").replace("\n", " \n  ").replace("=", " =  "),
        SMALL.replace("\n\n", "\n").rstrip(),
        SMALL.replace("\\end\\", ""),
        SMALL.upper(),
        SMALL.replace("-99", "-inf").replace("-0.25", "-2.5e-1"),
        SMALL.replace("-1\t</s>", "-1\t</s>\n-3\t<UNK>\n-3\t[noise]\n-3\tu.s."),
    ],
    ids=["gzip", "windows", "preamble", "padded", "packed", "no-end", "upper", "numbers", "non-words"],
)
def test_ways_of_writing_a_file_give_one_model(saved, content):
    assert_same(read_arpa(saved(SMALL)), read_arpa(saved(content)))
    assert arpa_vocabulary(saved(content)) == ["no", "yes"]


@pytest.mark.parametrize("heading", ["", "\\3-grams:\n"])
def test_an_empty_order_changes_no_cost(saved, heading):
    lm = read_arpa(saved(SMALL.replace("2=2", "2=2\nngram 3=0").replace("\\end", heading + "\\end")))
    assert lm.sentence_cost(["yes", "no"]) == pytest.approx(3.3 * LN10)


@pytest.mark.parametrize(
    ("spelling", "word"),
    [("NA", "na"), ("null", "null"), ("nan", "nan"), ("007", "007"), ('"quote', "quote"), ("#x", "x"), ("ÉL", "él")],
)
def test_words_stay_text(saved, spelling, word):
    lm = read_arpa(saved(SMALL.replace("yes", spelling)))
    assert lm.sentence_cost([word, "no"]) == pytest.approx(3.3 * LN10)


def test_the_likeliest_spelling_stands_for_a_word(saved):
    both = SMALL.replace("-1\t</s>", "-1\t</s>\n-4\tYES\t-1").replace("yes no", "yes no\n-0.01\tYES no")
    assert_same(read_arpa(saved(SMALL)), read_arpa(saved(both)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("yes no\n", "not an ARPA language model"),
        (SMALL.replace("2=2", f"2={MAX_NGRAMS}"), "line 3: .* limit"),
        (SMALL.replace("-0.75", "-0,75"), "line 9: .* not a 1-gram"),
        (SMALL.replace("-0.75", "nan"), "line 9: .* not a 1-gram"),
        (SMALL.replace("<s> yes", "<s> yes 0 0"), "line 12: .* not a 2-gram"),
        (SMALL.replace("yes no", "yes"), "line 13: .* not a 2-gram"),
        (SMALL.replace("yes no", "yes -0.5"), "line 13: .* no unigram"),
        (SMALL.replace("\\2-grams", "\\1-grams"), "line 11: .* out of order"),
        (SMALL.replace("-1\t</s>\n", ""), "no unigram </s>"),
        (SMALL[: SMALL.index("-0.2\t")], "cut off"),
        (gzip.compress(SMALL.encode(), mtime=0)[:-20], "cut-off gzip"),
        (SMALL.replace("yes", "sí").encode("latin-1"), "not UTF-8"),
    ],
    ids=lambda value: value[:30] if len(value) < 40 else "",
)
def test_a_faulty_file_is_refused_by_name(saved, content, message):
    with pytest.raises(UserError, match=rf"model\.arpa.*{message}"):
        read_arpa(saved(content))


def test_a_missing_file_or_a_foreign_vocabulary_is_refused(saved, tmp_path):
    with pytest.raises(UserError, match="cannot be read"):
        read_arpa(tmp_path / "absent.arpa")
    with pytest.raises(UserError, match="no word that can be recognised"):
        read_arpa(saved(SMALL), {"sí"})


def test_a_model_survives_saving_without_pickle(tmp_path):
    lm = kneser_ney(["él come", "نعم"])
    store.save(lm, tmp_path / "lm.npz")
    loaded = store.load(Ngram, tmp_path / "lm.npz")
    assert (loaded.words, loaded.start, loaded.order) == (["come", "él", "نعم"], lm.start, 3)
    assert loaded.sentence_cost(["él", "come"]) == lm.sentence_cost(["él", "come"])


def test_a_grammar_gives_its_phrases_equal_odds_and_nothing_else():
    lm = one_of(["go", "go left", "go right now", "stop", "stop"])
    for phrase in ("go", "go left", "go right now", "stop"):
        assert lm.sentence_cost(phrase.split()) == pytest.approx(math.log(4))
    for phrase in ("", "left", "go right", "stop stop"):
        assert lm.sentence_cost(phrase.split()) == math.inf
    assert_sums_to_one(lm)


def test_perplexity_counts_sentence_ends_and_skips_unknown_words(saved):
    assert evaluate(word_loop("abca"), ["a b", "c c c"]) == pytest.approx((4, 0))
    assert evaluate(read_arpa(saved(SMALL)), ["yes maybe yes"]) == pytest.approx((10 ** (1.475 / 3), 100 / 3))


@pytest.mark.parametrize("order", [2, 3, 4])
def test_a_model_has_seen_only_its_own_text(order):
    words = [f"w{index}" for index in range(60)]
    text, other = random_text(0, words, 80), random_text(1, words, 80)
    assert has_seen(kneser_ney(text, words, order), text[:30])
    assert not has_seen(kneser_ney(text, words, order), other)
    assert not has_seen(kneser_ney(text, words, 1), text)


def test_starting_sentences_with_a_word_is_not_having_seen_it_alone():
    assert not has_seen(kneser_ney(["yes please", "no thanks"]), ["yes", "no"])
    assert has_seen(kneser_ney(["yes", "no"]), ["yes", "no"])


def padded_grams(sentences, order):
    padded = [("<s>", *sentence.split(), "</s>") for sentence in sentences]
    return Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))


def slow_kneser_ney(sentences, n_words, order):
    raw = padded_grams(sentences, order)
    del raw["<s>",]
    predecessors = Counter(gram[1:] for gram in raw)
    counts = {gram: c if len(gram) == order or gram[0] == "<s>" else predecessors[gram] for gram, c in raw.items()}

    def conditional(gram):
        if not gram:
            return 1 / (n_words + 1)
        n = Counter(c for g, c in counts.items() if len(g) == len(gram))
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        siblings = [c for g, c in counts.items() if g[:-1] == gram[:-1]]
        if not siblings:
            return conditional(gram[1:])
        count, spare = counts.get(gram, 0), sum(discount[min(c, 3)] for c in siblings)
        return (count - discount[min(count, 3)] + spare * conditional(gram[1:])) / sum(siblings)

    return conditional


def test_kneser_ney_matches_its_definition():
    words = [f"w{index}" for index in range(150)]
    text = random_text(3, words, 200)
    lm, expected = kneser_ney(text, [*words, "unsaid"]), slow_kneser_ney(text, 151, 3)
    for gram in padded_grams([*text[:5], *random_text(4, words, 5), "w0 unsaid"], 3):
        if gram != ("<s>",):
            assert probability(lm, gram) == pytest.approx(expected(gram), rel=1e-4)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("text", [[], [""], ["a"], ["a b"] * 9, random_text(0, "abcdef", 40)])
def test_kneser_ney_sums_to_one_whatever_the_text_and_its_order(text, order):
    lm = kneser_ney(text, ["z"], order)
    assert_sums_to_one(lm)
    assert_same(lm, kneser_ney(text[::-1], ["z"], order))
    assert math.isfinite(lm.sentence_cost(["z", "z"]))


@pytest.mark.parametrize("orders", [(3, 3), (2, 4), (3, 1), (1, 1)])
@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_a_mixture_is_exact_for_listed_ngrams_and_sums_to_one(orders, weight):
    texts = random_text(0, "abcde", 15), random_text(1, "gfedc", 30)
    own, general = (kneser_ney(text, order=order) for text, order in zip(texts, orders, strict=True))
    mixed = interpolate(own, general, weight)
    assert (mixed.words, mixed.order) == (list("abcdefg"), max(orders))
    assert_sums_to_one(mixed)
    for gram in padded_grams(texts[0], orders[0]) + padded_grams(texts[1], orders[1]):
        expected = weight * probability(own, gram) + (1 - weight) * probability(general, gram)
        assert probability(mixed, gram) == pytest.approx(expected, rel=1e-4, abs=1e-9)


def test_a_mixture_with_a_restricted_model_still_sums_to_one(saved):
    assert_sums_to_one(interpolate(kneser_ney(["yes please"]), read_arpa(saved(SMALL), {"yes"}), 0.5))


def test_the_best_weight_recovers_planted_shares():
    own, general = word_loop("ab"), word_loop("cd")
    assert best_weight(own, general, ["a b a", "c unknown"]) == pytest.approx(0.75, abs=1e-4)
    assert best_weight(own, general, ["a b"]) == 1 - MIN_WEIGHT
    assert best_weight(own, general, []) == 0.5


def sphinx_bytes(grams):
    """A model in which every n-gram's suffix is listed, as Sphinx packs it."""
    words = [gram[0] for gram in grams if len(gram) == 1]
    ranked = sorted(grams, key=lambda gram: [words.index(word) for word in reversed(gram)])
    unigrams, bigrams, trigrams = ([gram for gram in ranked if len(gram) == n] for n in (1, 2, 3))
    scale = LN10 / math.log(1.0001)

    def first_children(parents, children):
        return np.cumsum([0, *(sum(child[1:] == parent for child in children) for parent in parents)]).tolist()

    def packed(records, widths):
        bits = "".join(f"{v:0{w}b}"[::-1] for record in records for v, w in zip(record, widths, strict=True))
        return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8 + 8, "little")

    books = np.zeros((3, 1 << 16), "<f4")
    books[:2, : len(bigrams)] = scale * np.array([grams[gram] for gram in bigrams]).T
    books[2, : len(trigrams)] = [scale * grams[gram][0] for gram in trigrams]
    weights = scale * np.array([*(grams[gram] for gram in unigrams), (0, 0)])
    middle = [*((words.index(gram[0]), code, code) for code, gram in enumerate(bigrams)), (0, 0, 0)]
    last = [*((words.index(gram[0]), code) for code, gram in enumerate(trigrams)), (0, 0)]
    word_bits, spelled = len(words).bit_length(), "\0".join([*words, ""]).encode()
    return b"".join(
        [
            b"Trie Language Model\x03" + struct.pack("<4I", len(words), len(bigrams), len(trigrams), 1),
            books.tobytes(),
            *(struct.pack("<ffI", *w, at) for w, at in zip(weights, first_children(unigrams, bigrams), strict=True)),
            packed(
                [(*record, at) for record, at in zip(middle, first_children(bigrams, trigrams), strict=True)],
                [word_bits, 16, 16, len(trigrams).bit_length()],
            ),
            packed(last, [word_bits, 16]),
            struct.pack("<I", len(spelled)) + spelled,
        ]
    )


def test_a_sphinx_trie_reads_as_its_arpa_text_does(saved):
    rng = random.Random(0)
    grams = {gram: (-rng.random(), -rng.random()) for gram in padded_grams(random_text(0, "abcdef", 20), 3)}
    binary = sphinx_bytes(grams)
    assert_same(read_sphinx(saved(binary), set("abce")), read_arpa(saved(arpa_text(grams, 3)), set("abce")))
    with pytest.raises(UserError, match="cut off"):
        read_sphinx(saved(binary[:-3]))
    with pytest.raises(UserError, match="not a Sphinx binary"):
        read_sphinx(saved(SMALL))
