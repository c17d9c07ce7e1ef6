"""A SphinxTrain folder: lists and transcripts in etc/, recordings in wav/SPEAKER/."""

import re
from pathlib import Path, PurePosixPath

from speakertree.corpus.layouts.files import Locator
from speakertree.corpus.layouts.listing import Entry, Listing
from speakertree.corpus.lexicon import VARIANT_MARK
from speakertree.corpus.text import numbered_lines
from speakertree.errors import UserError

_TRANSCRIPT = re.compile(r"(.*)\(([^()]+)\)")


def find_file_lists(root: Path) -> list[Path]:
    return sorted(root.glob("etc/[!.]*.fileids"))


def read_sphinx(root: Path, listing: Listing) -> None:
    for file_list in find_file_lists(root):
        with listing.noting_problems():
            _read_part(file_list, Locator([root / "wav", root]), listing)
    listing.lexicon = _first(root / "etc", "*.dic", "*.dict")
    listing.lm = _first(root / "etc", "*.lm", "*.arpa", "*.lm.gz", "*.arpa.gz")


def _read_part(file_list: Path, locator: Locator, listing: Listing) -> None:
    transcription = file_list.with_suffix(".transcription")
    transcripts = _read_transcripts(transcription, listing)
    attributes = {"part": file_list.stem.rpartition("_")[2]}
    for number, line in numbered_lines(file_list):
        path = PurePosixPath(line.replace("\\", "/"))
        if not path.parent.name:
            raise UserError(f"{file_list}, line {number}: '{line}' names no speaker. Write it as SPEAKER/FILE.")
        if path.name not in transcripts:
            listing.problems.append(
                f"{file_list}, line {number}: '{path.name}' has no transcript. Add one to {transcription}."
            )
            continue
        text, origin = transcripts[path.name]
        listing.entries.append(
            Entry(locator.locate(line), path.parent.name, text, origin, path.name, attributes=attributes)
        )


def _read_transcripts(path: Path, listing: Listing) -> dict[str, tuple[str, str]]:
    transcripts: dict[str, tuple[str, str]] = {}
    for number, line in numbered_lines(path):
        origin = f"{path}, line {number}"
        if match := _TRANSCRIPT.fullmatch(line):
            name = PurePosixPath(match[2].strip()).name
            if name in transcripts:
                listing.problems.append(f"{origin}: the ID '{name}' repeats {transcripts[name][1]}. Rename one file.")
            transcripts[name] = (VARIANT_MARK.sub("", match[1]), origin)
        else:
            listing.problems.append(
                f"{origin}: no utterance is named. End the line with its file's name in (brackets)."
            )
    return transcripts


def _first(folder: Path, *patterns: str) -> Path | None:
    return next((path for pattern in patterns for path in sorted(folder.glob(f"[!.]{pattern}"))), None)
