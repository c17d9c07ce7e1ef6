"""A language model from a user's file: ARPA, a Sphinx binary, or a list of phrases."""

from pathlib import Path

from speakertree.decode.arpa import read_arpa
from speakertree.decode.language import read_phrases
from speakertree.decode.ngram import Ngram
from speakertree.decode.sphinx_lm import read_sphinx
from speakertree.decode.vocabulary import lm_format
from speakertree.hmm.pronouncer import Pronouncer


def read_lm(path: Path, pronouncer: Pronouncer) -> Ngram:
    """Words that can't be pronounced are left out of an n-gram, and refused in a list."""
    if (kind := lm_format(path)) == "list":
        return read_phrases(path, pronouncer)
    return read_sphinx(path, pronouncer) if kind == "sphinx" else read_arpa(path, pronouncer)
