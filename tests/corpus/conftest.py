import zlib

import numpy as np
import pytest
import soundfile

from speakertree.corpus.load import load_corpus
from speakertree.corpus.settings import Reading, Roles


@pytest.fixture
def record(tmp_path):
    """Writes a recording, different for each name, under the test's folder."""

    def record(name, seconds=0.1):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(zlib.crc32(name.encode())).uniform(-0.5, 0.5, round(8000 * seconds))
        soundfile.write(path, noise, 8000)
        return path

    return record


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def load():
    def load(corpus, roles=None, seed=0, memo=None, has_base=False, **reading):
        corpus = corpus if isinstance(corpus, list) else str(corpus)
        return load_corpus(corpus, Reading(**reading), Roles(**roles or {}), seed, memo, has_base=has_base)

    return load
