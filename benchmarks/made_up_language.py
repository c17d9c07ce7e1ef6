"""A lexicon and an ARPA trigram of any size: a real corpus's words and sentences among made-up ones."""

import string
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path

import numpy as np
import pandas as pd

from speakertree.hmm.pronouncer import SPECIAL_UNITS, Pronouncer

SEED, ORDER, DISCOUNT = 0, 3, 0.7
TOKENS_PER_WORD, SENTENCE_WORDS = 10, 10
REAL_SHARE = 0.1  # of the sentences, so that real speech can still be recognised
SHORTEST, LONGEST = 4, 10  # phones


def write_lexicon(real: Pronouncer, size: int, path: Path) -> list[str]:
    """The words: the real ones first, then random strings of their phones."""
    rng, phones = np.random.default_rng(SEED), np.array(real.units[len(SPECIAL_UNITS) :])
    names = ("zq" + "".join(letters) for letters in product(string.ascii_lowercase, repeat=5))
    made_up = list(islice(names, size - len(real.lexicon)))
    entries = [(word, spelling) for word, variants in real.lexicon.items() for spelling, _ in variants]
    entries += [(word, rng.choice(phones, rng.integers(SHORTEST, LONGEST + 1))) for word in made_up]
    path.write_text("".join(f"{word} {' '.join(spelling)}\n" for word, spelling in entries), encoding="utf-8")
    return [*real.lexicon, *made_up]


def _tokens(words: list[str], sentences: Sequence[str]) -> np.ndarray:
    """A text with Zipf's word frequencies, as indices into the words followed by <s> and </s>."""
    rng, start, end = np.random.default_rng(SEED), len(words), len(words) + 1
    zipf, count = 1 / np.arange(1, len(words) + 1), len(words) * TOKENS_PER_WORD // SENTENCE_WORDS
    drawn = rng.choice(len(words), (count, SENTENCE_WORDS), p=zipf / zipf.sum())
    made_up = np.column_stack([np.full(count, start), drawn, np.full(count, end)])
    ids = {word: index for index, word in enumerate(words)}
    real = [token for text in sentences for token in (start, *(ids[w] for w in text.split() if w in ids), end)]
    return np.concatenate([made_up.ravel(), np.tile(real, max(1, round(REAL_SHARE * count / len(sentences))))])


def _estimate(tokens: np.ndarray, vocabulary: int) -> list[pd.DataFrame]:
    """Interpolated absolute discounting. Each order's table has the columns 0 to n - 1, `p` and `backoff`."""
    counts = np.bincount(tokens, minlength=vocabulary) + 1
    tables = [pd.DataFrame({0: np.arange(vocabulary), "p": counts / counts.sum()})]
    for order in range(2, ORDER + 1):
        windows, history = np.lib.stride_tricks.sliding_window_view(tokens, order), list(range(order - 1))
        within_sentences = windows[(windows[:, :-1] != vocabulary - 1).all(axis=1)]
        table = pd.DataFrame(within_sentences).value_counts(sort=False).reset_index()
        followers = table.groupby(history)["count"]
        total = followers.transform("sum")
        table["backoff"] = DISCOUNT * followers.transform("size") / total
        lower = table.merge(tables[-1].rename(columns={k: k + 1 for k in history}), "left", [k + 1 for k in history])
        tables[-1] = tables[-1].merge(table[[*history, "backoff"]].drop_duplicates(history), "left", history)
        probability = (table["count"] - DISCOUNT) / total + table["backoff"] * lower["p"]
        tables.append(table[[*history, order - 1]].assign(p=probability))
    return tables


def write_trigram(words: list[str], sentences: Sequence[str], path: Path) -> list[int]:
    """The number of n-grams of each order."""
    spellings = np.array([*words, "<s>", "</s>"], object)
    tables = _estimate(_tokens(words, sentences), len(spellings))
    with path.open("w", encoding="utf-8") as file:
        file.write("\\data\\\n" + "".join(f"ngram {n}={len(table)}\n" for n, table in enumerate(tables, start=1)))
        for order, table in enumerate(tables, start=1):
            columns = {"p": np.log10(table["p"])} | {k: spellings[table[k]] for k in range(order)}
            if order < ORDER:
                columns["backoff"] = np.log10(table["backoff"].fillna(1))
            file.write(f"\n\\{order}-grams:\n")
            pd.DataFrame(columns).to_csv(file, sep=" ", header=False, index=False, float_format="%.5f")
        file.write("\n\\end\\\n")
    return list(map(len, tables))
