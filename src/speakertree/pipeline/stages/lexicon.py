"""The units, and the pronunciations in them."""

from pathlib import Path

from speakertree import store
from speakertree.corpus.lexicon import read_lexicon
from speakertree.errors import UserError
from speakertree.hmm.pronouncer import Kind, Pronouncer
from speakertree.pipeline.sources import SourceFile

MOST_UNITS = 1000  # each word end opens into every unit, so the search slows with their number


def run(out: Path, kind: Kind, lexicon: SourceFile | None, words: list[str]) -> None:
    pronouncer = (
        Pronouncer.from_lexicon(read_lexicon(lexicon.checked())) if lexicon else Pronouncer.from_words(words, kind)
    )
    if len(pronouncer.units) > MOST_UNITS:
        raise UserError(
            f"With {kind} as units there would be {len(pronouncer.units)}, and the limit is {MOST_UNITS}. Give a "
            "lexicon with a small set of phones, or write the transcripts in an alphabet."
        )
    store.save(pronouncer, out / "pronouncer.npz")
