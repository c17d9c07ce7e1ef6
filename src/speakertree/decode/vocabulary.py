"""The kinds of language model file, and the words in one."""

from pathlib import Path
from typing import Literal

from speakertree.corpus.text import normalise, read_text
from speakertree.decode.arpa import arpa_vocabulary
from speakertree.decode.sphinx_lm import read_sphinx


def lm_format(path: Path) -> Literal["list", "sphinx", "arpa"]:
    if path.suffix.lower() == ".txt" and "\\data\\" not in read_text(path):
        return "list"
    return "sphinx" if path.suffix.lower() == ".bin" else "arpa"


def lm_words(path: Path) -> set[str]:
    if (kind := lm_format(path)) == "list":
        return {word for line in read_text(path).splitlines() for word in normalise(line).split()}
    return set(read_sphinx(path).words if kind == "sphinx" else arpa_vocabulary(path))
