"""A finished run's model, standing where this run would train its own."""

import shutil
from dataclasses import replace
from pathlib import Path

from speakertree import store
from speakertree.corpus.lexicon import read_lexicon
from speakertree.decode.language import Language
from speakertree.decode.reading import read_lm
from speakertree.decode.recogniser import Recogniser
from speakertree.errors import UserError
from speakertree.pipeline.files import write_json
from speakertree.pipeline.sources import SourceFile


def run(out: Path, files: dict[str, SourceFile], lexicon: SourceFile | None, lm: SourceFile | None) -> None:
    for name, file in files.items():
        shutil.copyfile(file.checked(), out / name)
    recogniser = store.load(Recogniser, out / "recogniser.npz")
    if lexicon:
        old, added = recogniser.pronouncer, read_lexicon(lexicon.checked())
        phones = {phone for variants in added.values() for spelling, _ in variants for phone in spelling}
        if new := sorted(phones - set(old.units)) or old.kind != "phones":
            raise UserError(f"{lexicon.path}: the base model lacks the phones {new}. Use its own: {old.units[2:]}.")
        recogniser = replace(recogniser, pronouncer=replace(old, lexicon=old.lexicon | added))
    if lm:
        store.save(ngram := read_lm(lm.checked(), recogniser.pronouncer), out / "ngram.npz")
        recogniser = replace(recogniser, language=Language.of(ngram, recogniser.pronouncer))
    store.save(recogniser, out / "recogniser.npz")
    store.save(recogniser.pronouncer, out / "pronouncer.npz")
    write_json([], out / "unaligned.json")
