"""The units, and the pronunciations in them."""

from pathlib import Path

from speakertree import store
from speakertree.corpus.lexicon import read_lexicon
from speakertree.hmm.pronouncer import Kind, Pronouncer
from speakertree.pipeline.sources import SourceFile


def run(out: Path, kind: Kind, lexicon: SourceFile | None, words: list[str]) -> None:
    pronouncer = (
        Pronouncer.from_lexicon(read_lexicon(lexicon.checked())) if lexicon else Pronouncer.from_words(words, kind)
    )
    store.save(pronouncer, out / "pronouncer.npz")
