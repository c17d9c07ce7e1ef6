"""Loose recordings, described by their folders or by a pattern for their names."""

import re
import unicodedata
from pathlib import Path

from speakertree.corpus.layouts.files import is_audio
from speakertree.corpus.layouts.listing import Entry, Listing
from speakertree.corpus.layouts.sidecars import Sidecars
from speakertree.corpus.manifest import Excluded
from speakertree.errors import UserError

_PARTS = ("train", "reference", "dev", "test")


def read_speaker_folders(
    root: Path, recordings: list[str], sidecars: Sidecars, listing: Listing, speaker: str | None
) -> None:
    """[PART/]SPEAKER/[SESSION/]FILE. With `speaker`, or with no folders at all, `root` is one speaker's."""
    if not speaker and not any("/" in name for name in recordings):
        speaker = root.name
    in_parts = not speaker and all(name.partition("/")[0].lower() in _PARTS for name in recordings)
    for name in recordings:
        audio = f"{root}/{name}"
        folders = ([speaker] if speaker else []) + name.split("/")[:-1]
        attributes = {"part": folders.pop(0).lower()} if in_parts else {}
        if folders:
            session = "/".join(folders[1:])
            _add(Entry(audio, folders[0], "", audio, session=session, attributes=attributes), sidecars, listing)
        else:
            listing.excluded.append(Excluded(Path(name).stem, audio, "it is in no speaker's folder; move it into one"))


def read_by_pattern(
    root: Path, recordings: list[str], sidecars: Sidecars, listing: Listing, speaker: str | None, pattern: str
) -> None:
    """The pattern describes the end of each path, so it doesn't matter how far above the files `root` is."""
    regex = _compile(pattern)
    if not speaker and "speaker" not in regex.groupindex:
        raise UserError(f"The pattern '{pattern}' needs a {{speaker}} field, as in {{speaker}}_{{text}}.wav.")
    matches = {name: regex.search(unicodedata.normalize("NFC", f"{root}/{name}")) for name in recordings}
    if not any(matches.values()):
        raise UserError(f"{root}: no recording fits the pattern '{pattern}'. Compare it with '{recordings[0]}'.")
    for name, match in matches.items():
        audio = f"{root}/{name}"
        if match is None:
            listing.excluded.append(Excluded(Path(name).stem, audio, f"its name doesn't fit the pattern '{pattern}'"))
            continue
        fields = match.groupdict()
        entry = Entry(
            audio=audio,
            speaker=fields.pop("speaker", speaker),
            text=fields.pop("text", "").replace("_", " "),
            origin=audio,
            id=fields.pop("utterance", ""),
            session=fields.pop("session", ""),
            role=fields.pop("role", ""),
            attributes=fields,
        )
        if entry.text:
            listing.entries.append(entry)
        else:
            _add(entry, sidecars, listing)


def _add(recording: Entry, sidecars: Sidecars, listing: Listing) -> None:
    with listing.noting_problems():
        entries = sidecars.transcribe(recording)
        listing.entries += entries
        if not entries:
            listing.excluded.append(Excluded(Path(recording.audio).stem, recording.audio, "its TextGrid has no text"))


def _compile(pattern: str) -> re.Pattern[str]:
    regex = ""
    cleaned = unicodedata.normalize("NFC", pattern).replace("\\", "/").removeprefix("./")
    for piece in re.split(r"(\{[A-Za-z]\w*\}|\*)", cleaned, flags=re.ASCII):
        field = piece[1:-1].lower()
        if piece == "*":
            regex += "[^/]*?"
        elif re.fullmatch(r"\{[A-Za-z]\w*\}", piece, flags=re.ASCII):
            regex += f"(?P={field})" if f"(?P<{field}>" in regex else f"(?P<{field}>[^/]+?)"
        elif "{" in piece or "}" in piece:
            raise UserError(f"The pattern '{pattern}' has a broken field at '{piece}'. Write fields like {{speaker}}.")
        else:
            regex += re.escape(piece)
    suffix = "" if is_audio(cleaned) else r"\.\w+"
    return re.compile(f"/{regex}{suffix}$", re.IGNORECASE)
