"""LibriSpeech: PART/SPEAKER/CHAPTER/, each chapter with its recordings and one file of transcripts."""

from pathlib import Path

from speakertree.corpus.layouts.files import Locator
from speakertree.corpus.layouts.listing import Entry, Listing
from speakertree.corpus.text import numbered_lines

TRANSCRIPT_SUFFIX = ".trans.txt"


def read_librispeech(transcripts: list[Path], listing: Listing) -> None:
    """Chapters are not taken for sessions: most speakers have only one or two, which would not fill four groups."""
    genders: dict[Path, dict[str, str]] = {}
    for path in transcripts:
        part = path.parent.parent.parent
        speaker = path.name.partition("-")[0]
        locator = Locator([path.parent])
        with listing.noting_problems():
            if part not in genders:
                genders[part] = _read_genders(part.parent / "SPEAKERS.TXT")
            attributes = {"part": part.name, "gender": genders[part].get(speaker, "")}
            for number, line in numbered_lines(path):
                name, *text = line.split(None, 1)
                origin = f"{path}, line {number}"
                listing.entries.append(
                    Entry(locator.locate(name), speaker, "".join(text), origin, name, attributes=attributes)
                )


def _read_genders(path: Path) -> dict[str, str]:
    rows = [line.split("|") for _, line in numbered_lines(path)] if path.exists() else []
    return {row[0].strip(): row[1].strip().lower() for row in rows if len(row) > 1}
