"""Finding files, also where their paths were written on another system."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

READABLE_SUFFIXES = (".wav", ".flac", ".sph", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".caf", ".w64", ".nist")
# These count as recordings too, so that they are listed as unreadable instead of being overlooked.
AUDIO_SUFFIXES = (*READABLE_SUFFIXES, ".m4a", ".aac", ".wma", ".amr", ".webm", ".mp4", ".3gp", ".raw")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES)


def loosely(name: str) -> str:
    """The form in which Windows and macOS take two file names for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def walk_files(root: Path) -> list[str]:
    """The sorted relative paths of the files under a folder, without hidden files and Office's lock files."""
    found: list[str] = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        here = Path(folder).relative_to(root)
        if any((root / above).samefile(folder) for above in here.parents):  # a link that leads in a circle
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        prefix = "".join(f"{part}/" for part in here.parts)
        found += (prefix + name for name in names if not name.startswith((".", "~$")))
    return sorted(found)


class Locator:
    """Turns paths as written into absolute ones, relative to the first of `bases` that has the file."""

    def __init__(self, bases: Sequence[Path]) -> None:
        self._bases = [os.path.realpath(base) for base in bases]
        self._folders: dict[str, dict[str, list[str]]] = {}

    def locate(self, written: str) -> str:
        path = os.path.expanduser(written.replace("\\", "/"))
        # A path with a drive letter comes from another computer: look for its tail, the longest first.
        parts = path.split("/")
        tails = ["/".join(parts[n:]) for n in range(1, len(parts))] if re.match(r"[A-Za-z]:/", path) else [path]
        candidates = [os.path.join(base, tail) for tail in tails for base in self._bases]
        for candidate in candidates:
            if os.path.isfile(candidate):
                return os.path.normpath(candidate)
        for candidate in candidates:
            if match := self._match_loosely(os.path.normpath(candidate)):
                return match
        return os.path.normpath(candidates[0])

    def _match_loosely(self, path: str) -> str | None:
        if os.path.exists(path):
            return path
        parent, name = os.path.split(path)
        folder = self._match_loosely(parent) if name else None
        if folder is None:
            return None
        matches = self._names_in(folder).get(loosely(name), [])
        return os.path.join(folder, matches[0]) if len(matches) == 1 else None

    def _names_in(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._folders:
            names = self._folders[folder] = {}
            for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []:
                names.setdefault(loosely(name), []).append(name)
                if is_audio(name):  # lists often leave the suffix out
                    names.setdefault(loosely(os.path.splitext(name)[0]), []).append(name)
        return self._folders[folder]
