"""The phonetic regression classes of the model's units, or the reason why there are none."""

from pathlib import Path

from speakertree import store
from speakertree.adapt.phone_classes import class_sets, shipped_set_for
from speakertree.hmm.pronouncer import SPECIAL_UNITS, Pronouncer
from speakertree.pipeline.files import write_json
from speakertree.pipeline.sources import SourceFile


def run(out: Path, pronouncer: Path, given: SourceFile | None, shipped: list[SourceFile]) -> None:
    spelling = store.load(Pronouncer, pronouncer)
    units, path = spelling.units[len(SPECIAL_UNITS) :], given.checked() if given else None
    if path is None and spelling.kind == "phones":
        path = shipped_set_for(shipped[0].checked().parent, units)
    why = (
        "no shipped class file covers the lexicon's phones"
        if spelling.kind == "phones"
        else f"the units are {spelling.kind}"
    )
    note = None if path else f"The phonetic MLLR rows are left out: {why}. Name a class file in mllr.phone_classes."
    write_json({"sets": class_sets(path, units) if path else {}, "note": note}, out / "classes.json")
