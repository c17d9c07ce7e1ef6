"""Word and phone alignments of every transcribed utterance, as CTM and as Praat TextGrids."""

from functools import partial
from pathlib import Path
from urllib.parse import quote

from speakertree import store
from speakertree.adapt.enrolment import Enrolment
from speakertree.decode.recogniser import Recogniser
from speakertree.decode.timings import aligned_tiers, write_textgrid
from speakertree.parallel import thread_map
from speakertree.pipeline.files import Speaker, best_system, read_transcribed

TIERS = ("words", "phones")


def _align(recogniser: Recogniser, folder: Path, speaker: Speaker) -> dict[str, str]:
    """Write a speaker's TextGrids, and return their part of each tier's CTM."""
    speech, texts = read_transcribed(speaker, with_speech=True)
    own, ctms = Enrolment(recogniser, speech, texts), dict.fromkeys(TIERS, "")
    alignment = own.transcribed.align(own.find_unadapted())
    for u, name in enumerate(quote(name, safe="") for name in speech.ids):
        if alignment.aligned[u]:
            tiers, seconds = aligned_tiers(alignment, u, texts[u], recogniser.pronouncer.units)
            write_textgrid(tiers, seconds, folder / f"{name}.TextGrid")
            for tier, spans in tiers.items():
                ctms[tier] += "".join(f"{name} 1 {s.start:.2f} {s.end - s.start:.2f} {s.text}\n" for s in spans)
    return ctms


def run(out: Path, tuned: list[Path], speakers: dict[str, Speaker]) -> None:
    """Times count from the start of the utterance. Characters that a file name or CTM can't hold are %-escaped."""
    recogniser = store.load(Recogniser, best_system(tuned) / "recogniser.npz")
    (folder := out / "alignments" / "textgrids").mkdir(parents=True)
    parts = thread_map(partial(_align, recogniser, folder), speakers.values())
    for tier in TIERS:
        with (folder.parent / f"{tier}.ctm").open("w", encoding="utf-8") as ctm:
            ctm.writelines(part[tier] for part in parts)
