"""What may be said: a language model joined with its words' pronunciations."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from speakertree.corpus.text import normalise, read_text
from speakertree.decode.ngram import Ngram, one_of
from speakertree.errors import UserError
from speakertree.hmm.network import Network, build_network
from speakertree.hmm.pronouncer import Pronouncer


@dataclass(frozen=True)
class Language:
    words: list[str]
    network: Network
    start: int
    is_grammar: bool  # one phrase of a list

    @classmethod
    def of(cls, lm: Ngram, pronouncer: Pronouncer) -> Self:
        network = build_network(lm, [pronouncer.pronounce(word) for word in lm.words])
        return cls(lm.words, network, lm.start, lm.order == 0)

    @property
    def has_long_phrases(self) -> bool:
        """Whether a list's phrases are longer than a word or two."""
        final_cost = self.network.grammar.final_cost
        return len(final_cost) > 2 * np.isfinite(final_cost).sum() + 1

    def repeatable(self) -> Self:
        """The list with any number of phrases in a row: where one may end, the grammar backs off to its start."""
        grammar = self.network.grammar
        ends = np.isfinite(grammar.final_cost) & (np.arange(len(grammar.final_cost)) != self.start)
        looped = grammar._replace(
            backoff_state=np.where(ends, np.int32(self.start), grammar.backoff_state),
            backoff_cost=np.where(ends, grammar.final_cost, grammar.backoff_cost),
        )
        return replace(self, network=replace(self.network, grammar=looped))


def read_phrases(path: Path | str, pronouncer: Pronouncer) -> Ngram:
    """A grammar of exactly one of a text file's lines."""
    lines = {number: normalise(line) for number, line in enumerate(read_text(path).splitlines(), start=1)}
    phrases = {number: phrase for number, phrase in lines.items() if phrase}
    if not phrases:
        raise UserError(f"{path} holds no words. Write one word or phrase on each line.")
    if unknown := [f"'{w}' (line {n})" for n, phrase in phrases.items() for w in phrase.split() if w not in pronouncer]:
        raise UserError(f"{path}: the model can't pronounce {', '.join(unknown[:20])}. {pronouncer.remedy}")
    return one_of(list(phrases.values()))
