"""Word and phone alignments of every transcribed utterance, as CTM and as Praat TextGrids."""

from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from speakertree import store
from speakertree.adapt.enrolment import Enrolment
from speakertree.decode.recogniser import Recogniser
from speakertree.decode.timings import aligned_tiers, write_textgrid
from speakertree.pipeline.files import Speaker, best_system, read_transcribed


def run(out: Path, tuned: list[Path], speakers: dict[str, Speaker]) -> None:
    """Times count from the start of the utterance. Characters that a file name or CTM can't hold are %-escaped."""
    recogniser = store.load(Recogniser, best_system(tuned) / "recogniser.npz")
    (folder := out / "alignments" / "textgrids").mkdir(parents=True)
    with ExitStack() as stack:
        ctms = {
            t: stack.enter_context((folder.parent / f"{t}.ctm").open("w", encoding="utf-8"))
            for t in ("words", "phones")
        }
        for speaker in speakers.values():
            speech, texts = read_transcribed(speaker, with_speech=True)
            own = Enrolment(recogniser, speech, texts)
            alignment = own.transcribed.align(own.unadapted)
            for u, name in enumerate(quote(name, safe="") for name in speech.ids):
                if alignment.aligned[u]:
                    tiers, seconds = aligned_tiers(alignment, u, texts[u], recogniser.pronouncer.units)
                    write_textgrid(tiers, seconds, folder / f"{name}.TextGrid")
                    for tier, spans in tiers.items():
                        ctms[tier].writelines(f"{name} 1 {s.start:.2f} {s.end - s.start:.2f} {s.text}\n" for s in spans)
