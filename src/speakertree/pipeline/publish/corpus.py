"""The manifest, the words that the lexicon lacks, and the corpus as Kaldi data directories."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.check import missing_words
from speakertree.corpus.export import export_kaldi, manifest_table
from speakertree.corpus.lexicon import read_lexicon
from speakertree.corpus.manifest import Corpus
from speakertree.corpus.tables import write_table
from speakertree.pipeline.sources import SourceFile


def run(out: Path, corpus: Corpus, lexicon: SourceFile | None) -> None:
    missing = missing_words(corpus, read_lexicon(lexicon.checked())).most_common() if lexicon else []
    write_table(manifest_table(corpus), out / "corpus" / "manifest.tsv")
    write_table(pd.DataFrame(missing, columns=["word", "count"]), out / "corpus" / "missing_words.tsv")
    export_kaldi(corpus, out / "corpus" / "kaldi")
